import type { ServerResponse } from 'node:http';
import type { Dialect } from './dialect';
import type { Incoming } from './incoming';
import { Refusal } from './refusal';
import type { Script } from './script';
import type { Stats } from './stats';

type Outcome = 'completed' | 'refused' | 'faulted' | 'abandoned';

export type Chunk = string | Buffer;

export type Handler = (call: Call, incoming: Incoming) => Promise<void> | void;

/** Thrown to unwind a handler whose call is over. */
export const OVER = new Error('The call is over.');

/** One request being answered. It counts itself exactly once. */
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

  identify(incoming: Incoming): void {
    const { requestId } = this.dialect;
    if (requestId !== undefined) this.setHeader(requestId.header, (this.requestId = requestId.from(incoming.digest)));
  }

  setHeader(name: string, value: string | number): void {
    this.response.setHeader(name, value);
  }

  /** Waits, and then answers, unless the script asks for a status. It makes no promise if it need not wait. */
  after(ms: number, script: Script, answer: () => Promise<void> | void): Promise<void> | void {
    if (ms > 0) return this.sleep(Math.min(ms, 2 ** 31 - 1)).then(() => this.after(0, script, answer));
    if (script.status === undefined) return answer();
    const refusal = new Refusal(script.status, `The script asked for status ${script.status}.`, script.code);
    this.refuse(refusal, 'faulted', script.retry_after);
  }

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await this.until((wake) => (timer = setTimeout(wake, ms))).finally(() => clearTimeout(timer));
  }

  /** The error that the script word `error` asks for. */
  failure(script: Script): Refusal {
    const { status, code } = this.dialect.failure;
    return new Refusal(status, 'The script asked for an error.', script.code ?? code);
  }

  errorBody(refusal: Refusal): string {
    return this.dialect.error(refusal, { requestId: this.requestId }).body;
  }

  /** Sends a whole answer, or the fault that the script asks for in its place. */
  sendWhole(
    body: string,
    script: Script,
    inputTokens: number,
    outputTokens: number,
    failed?: (failure: Refusal) => string,
  ): void {
    const failure = script.error === undefined ? undefined : this.failure(script);
    const text = failure === undefined ? body : (failed?.(failure) ?? this.errorBody(failure));
    this.response.writeHead(200, ['content-type', 'application/json', 'content-length', `${Buffer.byteLength(text)}`]);
    if (script.cut !== undefined || script.stall !== undefined) {
      this.response.write(text.slice(0, text.length >> 1));
      return this.breakOff(script.cut !== undefined ? 'cut' : 'stall');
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

  /** Gives a promise only if the caller is not keeping up. */
  write(chunk: Chunk): Promise<void> | undefined {
    if (chunk.length === 0 || this.response.write(chunk)) return undefined;
    return this.until((wake) => this.response.once('drain', wake));
  }

  endStream(chunk: Chunk, inputTokens: number, outputTokens: number): void {
    this.complete(inputTokens, outputTokens);
    this.response.end(chunk);
  }

  bill(inputTokens: number, outputTokens: number): void {
    this.stats.input_tokens += inputTokens;
    this.stats.output_tokens += outputTokens;
  }

  failStream(chunk: Chunk): void {
    this.count('faulted');
    this.response.end(chunk);
  }

  breakOff(fault: 'cut' | 'stall'): void {
    this.count('faulted');
    if (fault === 'cut') this.response.socket?.end();
  }

  refuse(refusal: Refusal, outcome: Outcome = 'refused', retryAfter?: number): void {
    this.count(outcome);
    const { body, headers } = this.dialect.error(refusal, { requestId: this.requestId, retryAfter });
    this.response.writeHead(refusal.status, { ...headers, 'content-type': 'application/json' }).end(body);
  }

  private async until(arm: (wake: () => void) => unknown): Promise<void> {
    if (!this.counted) await new Promise<void>((resolve) => arm((this.wake = resolve)));
    if (this.counted) throw OVER;
  }

  private complete(inputTokens: number, outputTokens: number): void {
    if (this.counted) return;
    this.count('completed');
    this.bill(inputTokens, outputTokens);
  }

  private count(outcome: Outcome): void {
    if (this.counted) return;
    this.counted = true;
    this.stats.open--;
    this.stats[outcome]++;
  }
}
