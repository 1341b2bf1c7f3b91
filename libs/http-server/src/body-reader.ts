import type { IncomingMessage } from 'node:http';
import type { Readable, Transform } from 'node:stream';
import {
  ByteList,
  GatewayError,
  formatSize,
  header,
  invalidRequest,
  type BodySizeLimit,
  type ByteBudget,
} from '@sluice/core';
import { SUPPORTED_ENCODINGS, createDecompressor, isCompressed } from '@sluice/streaming';
import type { BodyLimits, PendingBody } from './inbound-request';

/** Reads the body of an HTTP request into memory, decompressed and within its limits. */
export class BodyReader implements PendingBody {
  waited = false;
  isQueued = true;
  private readonly body = new ByteList();
  private readonly decompressor: Transform | undefined;
  private reject: ((error: GatewayError) => void) | undefined = undefined;

  constructor(
    private readonly request: Readable & Pick<IncomingMessage, 'headers' | 'complete'>,
    private readonly limits: BodyLimits,
    private readonly budget: ByteBudget,
    private readonly ceiling?: BodySizeLimit,
  ) {
    const declared = Number(header(request.headers, 'content-length') ?? 0);
    const refusal = this.sizeRefusal(declared) ?? budget.check(declared);
    if (refusal !== undefined) throw refusal;
    const encoding = header(request.headers, 'content-encoding');
    this.decompressor = isCompressed(encoding) ? this.decompress(encoding) : undefined;
  }

  read(start: Promise<void>): Promise<ByteList> {
    return new Promise((resolve, reject) => {
      this.reject = reject;
      void start.then(() => this.collect(resolve));
    });
  }

  abort(error: GatewayError): void {
    if (this.decompressor !== undefined) {
      this.request.unpipe(this.decompressor);
      this.decompressor.destroy();
    }
    this.body.clear();
    this.reject?.(error);
    this.reject = undefined;
  }

  private collect(resolve: (body: ByteList) => void): void {
    const { request, decompressor } = this;
    this.isQueued = false;
    if (this.reject === undefined) return;
    if (request.complete && decompressor === undefined) {
      // A small body came with its headers, and can be taken without setting the stream flowing.
      const whole = request.read() as Buffer | null;
      if (whole !== null) this.accept(whole);
      return resolve(this.body);
    }
    this.waited = true;
    const source = decompressor === undefined ? request : request.pipe(decompressor);
    source.on('data', (piece: Buffer) => this.accept(piece));
    source.on('end', () => resolve(this.body));
  }

  private accept(piece: Buffer): void {
    if (this.reject === undefined) return;
    const refusal = this.sizeRefusal(this.body.length + piece.length) ?? this.budget.take(piece.length);
    if (refusal === undefined) this.body.push(piece);
    else this.abort(refusal);
  }

  private decompress(encoding: string): Transform {
    const decompressor = createDecompressor(encoding);
    if (decompressor === undefined) {
      const message = `The content-encoding "${encoding.slice(0, 40)}" is not supported. Use one of ${SUPPORTED_ENCODINGS}, or none.`;
      throw new GatewayError({ kind: 'request', status: 415, code: 'unsupported_encoding', message });
    }
    return decompressor.on('error', (error) => {
      this.abort(invalidRequest('invalid_encoding', `The request body is not valid ${encoding}: ${error.message}.`));
    });
  }

  private sizeRefusal(size: number): GatewayError | undefined {
    if (size <= this.limits.maxBodySize)
      return this.ceiling && size > this.ceiling.maxSize ? this.ceiling.refusal : undefined;
    const message = `The request body is larger than the limit of ${formatSize(this.limits.maxBodySize)}.`;
    return new GatewayError({ kind: 'request', status: 413, code: 'request_too_large', message });
  }
}
