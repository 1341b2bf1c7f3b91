import { createRequire } from 'node:module';
import { coded } from '../coded-error';

/** llhttp, as Node's own HTTP client uses it. Node does not document this, and it is the same from 20 to 24. */
interface NativeParser {
  [callback: number]: unknown;
  initialize(type: number, resource: object): void;
  execute(bytes: Buffer): number | Error;
  finish(): Error | undefined;
  close(): void;
}

type Constant = 'RESPONSE' | `kOn${'MessageBegin' | 'Headers' | 'HeadersComplete' | 'Body' | 'MessageComplete'}`;

const { HTTPParser } = createRequire(__filename)('node:_http_common') as {
  HTTPParser: (new () => NativeParser) & Readonly<Record<Constant, number>>;
};

/** Reads the responses of one connection. It only collects, so that nobody acts while the native parser is at work. */
export class ResponseParser {
  /** Zero until the final head has been read. */
  status = 0;
  headers: string[] = [];
  complete = false;
  /** Another request may follow this response. */
  reusable = false;
  private pieces: Buffer[] = [];
  /** It has switched protocols unasked, or given no real status. */
  private isAstray = false;
  private readonly native = new HTTPParser();

  constructor() {
    const { native } = this;
    native.initialize(HTTPParser.RESPONSE, {});
    native[HTTPParser.kOnMessageBegin] = (): void => void (this.reusable &&= !this.complete);
    // Called for a head with very many headers, and for trailers.
    native[HTTPParser.kOnHeaders] = (headers: string[]): void => {
      if (this.status === 0) this.headers.push(...headers);
    };
    native[HTTPParser.kOnHeadersComplete] = (
      _major: number,
      _minor: number,
      headers: string[] | undefined,
      _method: unknown,
      _url: unknown,
      status: number,
      _message: string,
      _isUpgrade: boolean,
      keepAlive: boolean,
    ): number => {
      if (this.status !== 0 || this.isAstray) return 0;
      this.isAstray ||= status === 101 || status < 100;
      this.headers = status < 200 ? [] : (headers ?? this.headers);
      this.status = status < 200 ? 0 : status;
      this.reusable = keepAlive;
      return 0;
    };
    native[HTTPParser.kOnBody] = (copy: Buffer): void => void (this.complete || this.pieces.push(copy));
    native[HTTPParser.kOnMessageComplete] = (): void => void (this.complete = this.status !== 0);
  }

  /** Keeps no view of `bytes`. Gives the fault, if they are not HTTP. */
  push(bytes: Buffer): Error | undefined {
    const result = this.native.execute(bytes);
    if (this.isAstray) return coded('UNEXPECTED_STATUS');
    if (typeof result === 'number') return undefined;
    this.reusable = false;
    return this.complete ? undefined : result;
  }

  /** The server has closed its side, which is how a response with no length ends. */
  end(): Error | undefined {
    this.native.finish();
    this.reusable = false;
    return this.complete ? undefined : coded('CLOSED_BY_PEER');
  }

  /** The body that has been read since the last call. */
  take(): Buffer | undefined {
    const { pieces } = this;
    if (pieces.length <= 1) return pieces.pop();
    this.pieces = [];
    return Buffer.concat(pieces);
  }

  /** Makes ready for the next response. */
  reset(): void {
    this.status = 0;
    this.headers = [];
    this.complete = false;
  }

  close(): void {
    this.native.close();
  }
}
