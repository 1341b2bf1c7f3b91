import { performance } from 'node:perf_hooks';
import { GatewayError, formatDuration, type AttemptRecord, type ByteList, type Usage } from '@sluice/core';
import { planAttempt, type CallPlan, type ClientRequest, type Plan } from '@sluice/dialects';
import { destinationOf, pickHeaders, type ResponseHead, type ResponseSink, type UpstreamCall } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import { ByteRelay, StreamRelay, silentFor, type Outlet, type RelayPeers, type StreamCodec } from '@sluice/streaming';
import { ErrorReader, WholeReader, type AnswerReader } from './answer-readers';
import type { AttemptFacts } from './attempt-facts';
import { BatchCall, type BatchOwner } from './batch-call';
import type { Exchange, Step } from './exchange';
import { longestResponse } from './most-cost';
import { unansweredUsage, wasStale, withUnansweredShare } from './unanswered-usage';
import type { Answer } from './work';

const CONTENT_TYPE = /^content-type$/;

/** One try at one target, from its request to the end of its answer. It ends exactly once. */
export class Attempt implements ResponseSink, Step, RelayPeers, BatchOwner {
  /** Set by `start`, which comes before anything that uses it. */
  private plan!: Plan;
  private call: UpstreamCall | undefined = undefined;
  private responseHead: ResponseHead | undefined = undefined;
  private reader: AnswerReader | undefined = undefined;
  private resolve: ((answer: Answer) => void) | undefined = undefined;
  private reject: ((error: GatewayError) => void) | undefined = undefined;
  private codec: StreamCodec | undefined = undefined;
  private sentAt = 0;
  /** Why the request was given up, while its stream is still being read for the usage. */
  private abandonedFor: GatewayError | undefined = undefined;
  private traceHeaders: Readonly<Record<string, string>> | undefined = undefined;

  constructor(
    private readonly exchange: Exchange,
    private readonly request: ClientRequest,
    private readonly lease: Lease,
    private readonly facts: AttemptFacts,
  ) {}

  get client(): Outlet {
    return this.exchange.outlet;
  }

  /**
   * Gives what is left to send: the whole answer, or the last text of a stream that it has relayed.
   * A target that cannot take the request fails before anything is sent or recorded.
   */
  run(): Promise<Answer> {
    const destination = destinationOf(this.lease.target);
    const { platform, dialects } = destination;
    if (this.exchange.record.endpoint === 'raw')
      this.facts.sharedShape = platform === 'anthropic' ? platform : 'openai';
    else if (this.exchange.dialect === 'messages')
      this.facts.sharedShape = dialects[0] === 'messages' ? 'anthropic' : undefined;
    else this.facts.sharedShape = platform === 'openai' ? 'openai' : undefined;
    const { request, exchange } = this;
    if (request.body !== undefined && (request.recallsItems === true || !dialects.includes(exchange.dialect)))
      this.setWorkingMemory(request.body.parsedSize, true);
    const plan = planAttempt(request, destination, this.facts);
    return plan instanceof Promise ? plan.then((ready) => this.start(ready)) : this.start(plan);
  }

  send(body: ByteList, sink: ResponseSink): UpstreamCall {
    const { route, http, headers: passed } = this.plan as CallPlan;
    const headers = this.traceHeaders ? new Map([...(passed ?? []), ...Object.entries(this.traceHeaders)]) : passed;
    return this.facts.provider.call(
      { route, http, model: this.lease.target.model, stream: this.request.stream, body, headers },
      sink,
    );
  }

  head(head: ResponseHead): void {
    const { exchange } = this;
    const plan = this.plan as CallPlan;
    this.note(head);
    if (plan.relayedHeaders && exchange.served) exchange.served.relayed = pickHeaders(head, plan.relayedHeaders);
    if (head.status >= 300) this.reader = new ErrorReader(head, this.facts);
    else if (plan.reading !== undefined) this.readByType(head, plan, plan.reading);
    else if (plan.codec === undefined) this.reader = new WholeReader(plan, exchange);
    else
      this.reader = new StreamRelay(
        (this.codec = plan.codec),
        exchange.settings,
        this,
        plan.route === 'converse' ? 'aws' : 'sse',
      );
  }

  readerFor(head: ResponseHead, read: (body: ByteList) => Usage): AnswerReader {
    if ((this.responseHead?.status ?? 200) < 300) this.note(head);
    if (head.status >= 300) return new ErrorReader(head, this.facts);
    return new WholeReader({ readAnswer: (body) => ({ body, usage: read(body) }) }, this.exchange);
  }

  data(bytes: Buffer): void {
    try {
      if (this.reader?.push(bytes)) this.conclude('complete');
    } catch (thrown) {
      this.failWith(thrown);
    }
  }

  end(): void {
    this.conclude('ended');
  }

  /** The connection broke, which does not matter if the answer is known already. */
  fail(error: GatewayError): void {
    if (this.reader?.decided) this.conclude('cut');
    else this.failWith(error);
  }

  tick(now: number): void {
    try {
      if (this.reader?.isOverdue(now)) this.conclude('cut');
      else if (!this.exchange.committed && !this.reader?.decided)
        this.checkWait(now - Math.max(this.sentAt, this.exchange.receivedAt ?? now));
    } catch (thrown) {
      this.failWith(thrown);
    }
  }

  /** The request is being given up. At a shutdown, a client still gets a response that is complete already. */
  abort(error: GatewayError): void {
    const { reader } = this;
    const { committed } = this.exchange;
    if (committed && reader?.decided && error.kind === 'gateway') return this.conclude('cut');
    if (!committed || !(reader instanceof StreamRelay) || !(reader.decided || error.kind === 'cancelled'))
      return this.failWith(error);
    this.abandonedFor = error;
    reader.readOnForUsage(performance.now());
  }

  soFar(error: GatewayError, now: number): AttemptRecord | undefined {
    if (this.resolve === undefined) return undefined;
    const usage = this.usageIfFailed(error, now);
    return this.toRecord(error, now, usage && { ...usage, estimated: true });
  }

  commit(): void {
    const now = performance.now();
    this.lease.answered(now);
    this.exchange.commit(now, this.codec);
    (this.plan as CallPlan).body.clear();
  }

  pause(): void {
    this.call?.pause();
  }

  resume(): void {
    this.call?.resume();
  }

  private start(plan: Plan): Promise<Answer> {
    const { exchange } = this;
    this.setWorkingMemory(plan.retainedBytes ?? 0, false);
    const size = 'body' in plan ? plan.body.length : plan.bodies.reduce((sum, body) => sum + body.length, 0);
    const refusal = exchange.aborted ?? (plan.rewritten ? exchange.claim.takeForAnswer(size) : undefined);
    if (refusal !== undefined) throw refusal;
    const { model } = this.lease.target;
    const attempts = exchange.record.attempts.length + 1;
    exchange.served = {
      provider: this.facts.provider.name,
      model,
      attempts,
      dropped: plan.dropped,
      tokenCap: exchange.reservation?.tokenCap,
      providerRequestId: undefined,
      relayed: undefined,
    };
    exchange.step = this;
    this.plan = plan;
    this.facts.isSideRoute = plan.route === 'other';
    this.traceHeaders = exchange.record.trace?.startAttempt(this.lease.target.config.provider);
    this.sentAt = performance.now();
    const answer = new Promise<Answer>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    try {
      if ('body' in plan) this.call = this.send(plan.body, this);
      else (this.reader = new BatchCall(plan, this)).fill();
    } catch (thrown) {
      this.failWith(thrown);
    }
    return answer;
  }

  /** Replaces whatever an earlier step or attempt held. Throws a 503 if there is no room. */
  private setWorkingMemory(bytes: number, isBrief: boolean): void {
    const { claim } = this.exchange;
    claim.dropWorkingMemory();
    const refusal = bytes === 0 ? undefined : claim.takeWorkingMemory(bytes, isBrief);
    if (refusal !== undefined) throw refusal;
  }

  private readByType(head: ResponseHead, plan: CallPlan, choose: NonNullable<CallPlan['reading']>): void {
    const { exchange } = this;
    const [, contentType = 'application/octet-stream'] = pickHeaders(head, CONTENT_TYPE);
    try {
      const reading = choose(contentType.toLowerCase());
      const isOther = reading.as === 'bytes' || reading.as === 'text';
      exchange.client.form = isOther ? { status: head.status, contentType } : undefined;
      if (reading.as === 'events') this.reader = new StreamRelay((this.codec = reading.codec), exchange.settings, this);
      else if (reading.as === 'bytes') this.reader = new ByteRelay(reading.usage, exchange.settings, this);
      else if (reading.as === 'json') this.reader = new WholeReader(plan, exchange);
      else this.reader = new WholeReader({ readAnswer: (body) => ({ body, usage: reading.usage }) }, exchange);
    } catch (thrown) {
      this.failWith(thrown);
    }
  }

  private note(head: ResponseHead): void {
    this.responseHead = head;
    if (this.exchange.served !== undefined) this.exchange.served.providerRequestId = head.requestId;
  }

  /** Throws if the first content is overdue. A whole answer is silent until it is done, so only its own timeout applies. */
  private checkWait(ms: number): void {
    const { stream, settings } = this.exchange;
    if (stream && this.reader === undefined && ms >= settings.streamIdleTimeout)
      throw silentFor(settings.streamIdleTimeout);
    const { timeout: configured = Infinity } = this.lease;
    const timeout = Math.min(configured, this.exchange.patience ?? Infinity);
    if (ms < timeout) return;
    const [code, what] = stream ? ['first_token_timeout', 'content'] : ['answer_timeout', 'answer'];
    const message = `The provider "${this.facts.provider.name}" sent no ${what} within ${formatDuration(timeout)}.`;
    throw new GatewayError({ kind: 'timeout', status: 504, code, message, inconclusive: timeout < configured });
  }

  private failWith(thrown: unknown): void {
    const { reject } = this;
    if (reject === undefined) return;
    const error = this.abandonedFor ?? GatewayError.from(thrown);
    this.call?.cancel();
    this.reader?.abandon();
    this.exchange.claim.dropAnswerBytes();
    this.record(error, performance.now());
    reject(error);
  }

  private conclude(how: 'complete' | 'ended' | 'cut'): void {
    const { resolve, reject, reader } = this;
    if (resolve === undefined || reader === undefined) return;
    const now = performance.now();
    let answer: Answer;
    try {
      answer = reader.close(how === 'ended');
    } catch (thrown) {
      return this.failWith(thrown);
    }
    if (how === 'cut') this.call?.cancel();
    else this.call?.release();
    if (this.abandonedFor !== undefined) {
      this.record(this.abandonedFor, now);
      return reject?.(this.abandonedFor);
    }
    if (!this.exchange.committed) this.lease.answered(now);
    this.record(undefined, now);
    resolve(answer);
  }

  private record(error: GatewayError | undefined, endedAt: number): void {
    this.resolve = this.reject = undefined;
    const usage = error === undefined ? this.reader?.usage : this.usageIfFailed(error, endedAt);
    this.exchange.waitedMs += endedAt - this.sentAt;
    this.exchange.record.addAttempt(this.toRecord(error, endedAt, usage));
  }

  /** What the provider has reported, or else an estimate of what it bills for a call that brought no usage. */
  private usageIfFailed(error: GatewayError, now: number): Usage | undefined {
    const { exchange, reader, request } = this;
    if (exchange.incidental || (reader?.usage !== undefined && !(reader instanceof BatchCall))) return reader?.usage;
    const isSplit = reader instanceof BatchCall;
    const estimate = unansweredUsage(request, {
      wasSent: isSplit || ((this.call?.sent ?? false) && !exchange.isUploading && !wasStale(error, now - this.sentAt)),
      wasRefused: !isSplit && (this.facts.wasRefused || (this.responseHead?.status ?? 200) >= 300),
      responseBytes: reader instanceof WholeReader ? reader.receivedBytes : 0,
      unseenMs: request.stream ? 0 : now - this.sentAt,
      longestResponse: Math.min(request.outputCap ?? Infinity, longestResponse(this.lease.target)),
    });
    if (isSplit) return estimate && withUnansweredShare(reader.usage, estimate, reader.unansweredShare);
    if (estimate === undefined || request.expected?.isBatch !== true) return estimate;
    // The provider may be running a batch whose id never arrived, and nothing can tell what that costs.
    exchange.record.note({ usage_unmeasured: true });
    return undefined;
  }

  private toRecord(error: GatewayError | undefined, endedAt: number, used: Usage | undefined): AttemptRecord {
    const { target } = this.lease;
    return {
      provider: this.facts.provider.name,
      target: target.config.model,
      model: target.model,
      outcome: error?.kind ?? 'ok',
      status: this.responseHead?.status,
      errorCode: error?.code,
      providerRequestId: this.responseHead?.requestId,
      durationMs: endedAt - this.sentAt,
      ...this.exchange.billAt(target, used && withGuardrail(used, (this.plan as CallPlan).billedGuardrail)),
    };
  }
}

/** Bedrock reports its guardrail's units only with a trace, and Vertex never does. Without them the call counts as one use. */
function withGuardrail(usage: Usage, guardrail: string | undefined): Usage {
  if (guardrail === undefined || Object.keys(usage.tools ?? {}).some((name) => name.startsWith(guardrail)))
    return usage;
  return { ...usage, tools: { ...usage.tools, [guardrail]: 1 } };
}
