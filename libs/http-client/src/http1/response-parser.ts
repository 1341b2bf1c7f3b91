import { createRequire } from 'node:module';
import { codedError } from '../coded-error';

/**
 * Node's binding to llhttp. The binding is undocumented, and is the same from Node 20 to 24. The gateway uses it
 * because the public HTTP clients, with the streams under them, add a fifth to the CPU time of a small request.
 */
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

/**
 * Parses the responses of one connection. The parser only collects what it reads, so that no handler runs inside the
 * native parser.
 */
export class ResponseParser {
  /** Zero until the final head has been read. */
  status = 0;
  headers: string[] = [];
  complete = false;
  /** True if another request may follow this response on the connection. */
  reusable = false;
  private pieces: Buffer[] = [];
  /** True if the server switched protocols without being asked, or sent a status below 100. */
  private hasUnexpectedStatus = false;
  private readonly native = new HTTPParser();

  constructor() {
    const { native } = this;
    native.initialize(HTTPParser.RESPONSE, {});
    native[HTTPParser.kOnMessageBegin] = (): void => void (this.reusable &&= !this.complete);
    // The parser calls this for a head with very many headers, and for trailers.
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
      if (this.status !== 0 || this.hasUnexpectedStatus) return 0;
      this.hasUnexpectedStatus ||= status === 101 || status < 100;
      this.headers = status < 200 ? [] : (headers ?? this.headers);
      this.status = status < 200 ? 0 : status;
      this.reusable = keepAlive;
      return 0;
    };
    native[HTTPParser.kOnBody] = (copy: Buffer): void => void (this.complete || this.pieces.push(copy));
    native[HTTPParser.kOnMessageComplete] = (): void => void (this.complete = this.status !== 0);
  }

  /** Parses `bytes` without keeping a reference to them. Returns an error if they are not valid HTTP. */
  push(bytes: Buffer): Error | undefined {
    const result = this.native.execute(bytes);
    if (this.hasUnexpectedStatus) return codedError('UNEXPECTED_STATUS');
    if (typeof result === 'number') return undefined;
    this.reusable = false;
    return this.complete ? undefined : result;
  }

  /** Handles the server's close, which is how a response with no length ends. Returns an error for a cut response. */
  end(): Error | undefined {
    this.native.finish();
    this.reusable = false;
    return this.complete ? undefined : codedError('CLOSED_BY_PEER');
  }

  /** Returns the body bytes that have been read since the last call. */
  take(): Buffer | undefined {
    const { pieces } = this;
    if (pieces.length <= 1) return pieces.pop();
    this.pieces = [];
    return Buffer.concat(pieces);
  }

  /** Prepares for the next response. */
  reset(): void {
    this.status = 0;
    this.headers = [];
    this.complete = false;
  }

  close(): void {
    this.native.close();
  }
}
