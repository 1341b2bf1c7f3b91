import type { ServerResponse } from 'node:http';
import type { Dialect } from './dialect';
import type { IncomingRequest } from './incoming-request';
import { ApiError } from './api-error';
import type { Script } from './script';
import type { Stats } from './stats';

type Outcome = 'completed' | 'refused' | 'faulted' | 'abandoned';

export type Chunk = string | Buffer;

export type Handler = (call: Call, incoming: IncomingRequest) => Promise<void> | void;

/** Thrown to unwind a handler whose call has already ended, as when the client disconnects. */
export const CALL_ENDED = new Error('The call has ended.');

/** The response side of one request. Each call is counted in the statistics exactly once. */
export class Call {
  private counted = false;
  private wake: (() => void) | undefined;
  private requestId: string | undefined;

  constructor(
    private readonly response: ServerResponse,
    private readonly stats: Stats,
    private readonly dialect: Dialect,
  ) {
    stats.requests++;
    stats.open++;
    response.on('close', () => {
      this.count('abandoned');
      this.wake?.();
    });
  }

  setRequestId(incoming: IncomingRequest): void {
    const { requestId } = this.dialect;
    if (requestId !== undefined) this.setHeader(requestId.header, (this.requestId = requestId.from(incoming.digest)));
  }

  setHeader(name: string, value: string | number): void {
    this.response.setHeader(name, value);
  }

  /**
   * Waits `ms` and then calls `respond`, or sends the error status that the script asks for. No promise is created if
   * there is no wait.
   */
  respondAfter(ms: number, script: Script, respond: () => Promise<void> | void): Promise<void> | void {
    if (ms > 0) return this.sleep(Math.min(ms, 2 ** 31 - 1)).then(() => this.respondAfter(0, script, respond));
    if (script.status === undefined) return respond();
    const apiError = new ApiError(script.status, `The script asked for status ${script.status}.`, script.code);
    this.sendError(apiError, 'faulted', script.retry_after);
  }

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await this.waitUntil((wake) => (timer = setTimeout(wake, ms))).finally(() => clearTimeout(timer));
  }

  /** Returns the error that the script's `error` setting asks for. */
  failure(script: Script): ApiError {
    const { status, code } = this.dialect.failure;
    return new ApiError(status, 'The script asked for an error.', script.code ?? code);
  }

  errorBody(apiError: ApiError): string {
    return this.dialect.error(apiError, { requestId: this.requestId }).body;
  }

  /** Sends a non-streaming response, or the fault that the script asks for instead. */
  sendJson(
    body: string,
    script: Script,
    inputTokens: number,
    outputTokens: number,
    serializeError?: (failure: ApiError) => string,
  ): void {
    const failure = script.error === undefined ? undefined : this.failure(script);
    const text = failure === undefined ? body : (serializeError?.(failure) ?? this.errorBody(failure));
    this.response.writeHead(200, ['content-type', 'application/json', 'content-length', `${Buffer.byteLength(text)}`]);
    if (script.cut !== undefined || script.stall !== undefined) {
      this.response.write(text.slice(0, text.length >> 1));
      return this.interrupt(script.cut !== undefined ? 'cut' : 'stall');
    }
    if (failure === undefined) this.complete(inputTokens, outputTokens);
    else this.count('faulted');
    this.response.end(text);
  }

  startStream(contentType: string, opening: Chunk): Promise<void> | undefined {
    this.response.writeHead(200, ['content-type', contentType, 'cache-control', 'no-cache']);
    if (opening.length === 0) this.response.flushHeaders();
    return this.write(opening);
  }

  /** Writes a chunk. Returns a promise only under backpressure, which resolves when the socket drains. */
  write(chunk: Chunk): Promise<void> | undefined {
    if (chunk.length === 0 || this.response.write(chunk)) return undefined;
    return this.waitUntil((wake) => this.response.once('drain', wake));
  }

  endStream(chunk: Chunk, inputTokens: number, outputTokens: number): void {
    this.complete(inputTokens, outputTokens);
    this.response.end(chunk);
  }

  addUsage(inputTokens: number, outputTokens: number): void {
    this.stats.input_tokens += inputTokens;
    this.stats.output_tokens += outputTokens;
  }

  failStream(chunk: Chunk): void {
    this.count('faulted');
    this.response.end(chunk);
  }

  interrupt(fault: 'cut' | 'stall'): void {
    this.count('faulted');
    if (fault === 'cut') this.response.socket?.end();
  }

  sendError(apiError: ApiError, outcome: Outcome = 'refused', retryAfter?: number): void {
    this.count(outcome);
    const { body, headers } = this.dialect.error(apiError, { requestId: this.requestId, retryAfter });
    this.response.writeHead(apiError.status, { ...headers, 'content-type': 'application/json' }).end(body);
  }

  private async waitUntil(arm: (wake: () => void) => unknown): Promise<void> {
    if (!this.counted) await new Promise<void>((resolve) => arm((this.wake = resolve)));
    if (this.counted) throw CALL_ENDED;
  }

  private complete(inputTokens: number, outputTokens: number): void {
    if (this.counted) return;
    this.count('completed');
    this.addUsage(inputTokens, outputTokens);
  }

  private count(outcome: Outcome): void {
    if (this.counted) return;
    this.counted = true;
    this.stats.open--;
    this.stats[outcome]++;
  }
}
