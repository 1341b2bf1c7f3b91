import { ByteList, formatSize, malformedAnswer, type Usage } from '@sluice/core';
import { readErrorText, type CallPlan } from '@sluice/dialects';
import type { ResponseHead } from '@sluice/providers';
import { Standstill, silentFor } from '@sluice/streaming';
import type { AttemptFacts } from './attempt-facts';
import type { Exchange } from './exchange';

/** Reads the body of a provider's response. `StreamRelay` is the third of these. Each may throw the attempt's failure. */
export interface AnswerReader {
  readonly usage: Usage | undefined;
  /** The outcome would not change if the connection broke now. */
  readonly decided: boolean;
  /** Says whether to read no further. */
  push(bytes: Buffer): boolean;
  /** Says whether to wait no longer. */
  isOverdue(now: number): boolean;
  /** Gives what is left to send. `ended` says that the provider closed its response in good order. */
  close(ended: boolean): ByteList | string;
  /** The attempt has failed. */
  abandon(): void;
}

/** Collects an answer that is not streamed. The client gets nothing until all of it has been checked. */
export class WholeReader implements AnswerReader {
  usage: Usage | undefined = undefined;
  readonly decided = false;
  receivedBytes = 0;
  private readonly silence = new Standstill();
  private readonly body = new ByteList();

  constructor(
    private readonly plan: Pick<CallPlan, 'readAnswer'>,
    private readonly exchange: Pick<Exchange, 'settings' | 'claim'>,
  ) {}

  push(bytes: Buffer): boolean {
    const { maxResponseSize } = this.exchange.settings;
    this.receivedBytes += bytes.length;
    if (this.body.length + bytes.length > maxResponseSize) {
      throw malformedAnswer(`is larger than the limit of ${formatSize(maxResponseSize)}`, 'response_too_large');
    }
    const refusal = this.exchange.claim.takeForAnswer(bytes.length);
    if (refusal !== undefined) throw refusal;
    this.body.push(bytes);
    return false;
  }

  isOverdue(now: number): boolean {
    const { streamIdleTimeout } = this.exchange.settings;
    if (this.silence.lasted(this.body.length, now) >= streamIdleTimeout) throw silentFor(streamIdleTimeout);
    return false;
  }

  close(): ByteList {
    const answer = this.plan.readAnswer(this.body);
    this.usage = answer.usage;
    if (answer.failure !== undefined) throw answer.failure;
    return answer.body;
  }

  abandon(): void {
    this.body.clear();
  }
}

const MAX_ERROR_SIZE = 256 * 1024;
const ERROR_BODY_TIMEOUT_MS = 2000;

/** Reads the body of an error status. The status is enough to act on, so the body gets little room and time. */
export class ErrorReader implements AnswerReader {
  readonly usage = undefined;
  readonly decided = true;
  private readonly body = new ByteList();
  private since: number | undefined = undefined;

  constructor(
    private readonly head: ResponseHead,
    private readonly facts: AttemptFacts,
  ) {}

  push(bytes: Buffer): boolean {
    this.body.push(bytes);
    return this.body.length > MAX_ERROR_SIZE;
  }

  isOverdue(now: number): boolean {
    return now - (this.since ??= now) >= ERROR_BODY_TIMEOUT_MS;
  }

  close(): never {
    // The content type is no guide: DeepSeek has labelled its errors `application/octet-stream`.
    const report = readErrorText(this.body.join().toString());
    const { status, retryAfterMs, errorType } = this.head;
    throw this.facts.blame(report && { ...report, type: report.type ?? errorType }, status, retryAfterMs);
  }

  abandon(): void {
    this.body.clear();
  }
}
