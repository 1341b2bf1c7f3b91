import { performance } from 'node:perf_hooks';
import { GatewayError, andThen, type AttemptRecord, type ByteList, type Usage } from '@sluice/core';
import type { CallPlan, ClientRequest, Plan, RunJob } from '@sluice/dialects';
import { pickHeaders, type ResponseHead, type ResponseSink, type UpstreamCall } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import { StreamRelay, type StreamSink, type RelayPeers } from '@sluice/streaming';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { Step } from '../call/cancellation';
import type { Scan } from '../call/routed-request';
import type { CodecThread } from '../thread/codec-thread';
import { checkAttemptTimeout } from './attempt-timeout';
import { cappedResponse } from './capped-response';
import { withBilledGuardrail } from './billed-guardrail';
import type { CodecContext } from './codec-context';
import { failedAttemptUsage, wasStale } from './failed-attempt-usage';
import { planFor, setWorkingMemory, type PlanSource } from './planning';
import { repairedDestination, withRecourse } from './repair/refusals';
import type { TargetRepairs } from './repair/target-repairs';
import { BufferingReader, ErrorReader, chooseReader, type ResponseReader } from './response-readers';
import { SplitRequest, type SplitRequestOwner } from './split-request';

/**
 * A single attempt at one target, from sending the request to the end of the response. An attempt ends exactly once.
 */
export class Attempt implements ResponseSink, Step, RelayPeers, SplitRequestOwner, PlanSource {
  /** Set by `start`, which runs before any use of this field. */
  private plan!: Plan;
  private upstream: UpstreamCall | undefined = undefined;
  private responseHead: ResponseHead | undefined = undefined;
  private reader: ResponseReader | undefined = undefined;
  private resolve: ((body: ResponseBody) => void) | undefined = undefined;
  private reject: ((error: GatewayError) => void) | undefined = undefined;
  private sentAt = 0;
  /** True while the whole response is being read on the worker thread. */
  private isReading = false;
  /** Why the call was aborted, while the provider's stream is still being read for its usage. */
  private abortedWith: GatewayError | undefined = undefined;
  private traceHeaders: Readonly<Record<string, string>> | undefined = undefined;

  constructor(
    readonly call: Call,
    readonly request: ClientRequest,
    private readonly lease: Lease,
    readonly context: CodecContext,
    readonly thread: CodecThread,
    readonly scan: Scan | undefined,
  ) {}

  get client(): StreamSink {
    return this.call.response.sink;
  }

  /** The repairs that the request has had at this target, if the target has refused it before. */
  private get repairs(): TargetRepairs | undefined {
    return this.call.repairs?.get(this.lease.target.id);
  }

  /**
   * Returns what is left to send: a non-streaming response's body, or the last text of a stream that it has relayed.
   * A target that cannot take the request fails before anything is sent or recorded. `dropsReasoning` is true if
   * another provider issued the request's earlier reasoning.
   */
  run(dropsReasoning = false): Promise<ResponseBody> {
    const { request, call } = this;
    const { target } = this.lease;
    const repaired = repairedDestination(call, request, target);
    const destination = dropsReasoning ? { ...repaired, dropsReasoning } : repaired;
    const plan = this.repairs?.plan(() => planFor(this, destination, target)) ?? planFor(this, destination, target);
    return plan instanceof Promise ? plan.then((ready) => this.start(ready)) : this.start(plan);
  }

  send(body: ByteList, sink: ResponseSink): UpstreamCall {
    const { route, http, headers: passed } = this.plan as CallPlan;
    const headers = this.traceHeaders ? new Map([...(passed ?? []), ...Object.entries(this.traceHeaders)]) : passed;
    return this.context.provider.call(
      { route, http, model: this.lease.target.model, stream: this.request.stream, body, headers },
      sink,
    );
  }

  head(head: ResponseHead): void {
    const { call } = this;
    const plan = this.plan as CallPlan;
    this.keepHead(head);
    if (plan.relayedHeaders && call.response.servedBy)
      call.response.servedBy.relayed = pickHeaders(head, plan.relayedHeaders);
    try {
      this.reader = chooseReader(head, plan, call, this.context, this);
    } catch (thrown) {
      this.failWith(thrown);
    }
  }

  readerFor(head: ResponseHead, read: (body: ByteList, runJob: RunJob) => Usage | Promise<Usage>): ResponseReader {
    if ((this.responseHead?.status ?? 200) < 300) this.keepHead(head);
    if (head.status >= 300) return new ErrorReader(head, this.context);
    return new BufferingReader(
      (body) => andThen(read(body, this.thread.jobsFor(this.call)), (usage) => ({ body, usage })),
      this.call,
    );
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

  /** Called when the connection breaks, which does not matter if the outcome is already known. */
  fail(error: GatewayError): void {
    if (this.reader?.isComplete || this.isReading) this.conclude('cut');
    else this.failWith(error);
  }

  tick(now: number): void {
    try {
      if (this.reader?.isOverdue(now)) this.conclude('cut');
      else if (!this.call.response.isCommitted && !this.reader?.isComplete && !this.isReading)
        checkAttemptTimeout(this.call, this.lease, this.reader !== undefined, this.sentAt, now);
    } catch (thrown) {
      this.failWith(thrown);
    }
  }

  /** At a shutdown, the client still gets a response that is already complete. */
  abort(error: GatewayError): void {
    const { reader } = this;
    const committed = this.call.response.isCommitted;
    // The response's usage is about to be known, so the attempt ends when it has been read.
    if (this.isReading) return void (this.abortedWith = error.kind === 'gateway' ? undefined : error);
    if (committed && reader?.isComplete && error.kind === 'gateway') return this.conclude('cut');
    if (!committed || !(reader instanceof StreamRelay) || !(reader.isComplete || error.kind === 'cancelled'))
      return this.failWith(error);
    this.abortedWith = error;
    reader.readOnForUsage(performance.now());
  }

  recordSoFar(error: GatewayError, now: number): AttemptRecord | undefined {
    if (this.resolve === undefined) return undefined;
    const usage = this.usageIfFailed(error, now);
    return this.toRecord(error, now, usage && { ...usage, estimated: true });
  }

  commit(): void {
    const now = performance.now();
    this.accepted(now);
    this.call.commit(now, this.reader instanceof StreamRelay ? this.reader.codec : undefined);
    (this.plan as CallPlan).body.clear();
  }

  pause(): void {
    this.upstream?.pause();
  }

  resume(): void {
    this.upstream?.resume();
  }

  private start(plan: Plan): Promise<ResponseBody> {
    const { call } = this;
    setWorkingMemory(call, plan.retainedBytes ?? 0, false);
    const size = 'body' in plan ? plan.body.length : plan.bodies.reduce((sum, body) => sum + body.length, 0);
    const refusal = call.cancellation.reason ?? (plan.rewritten ? call.capacity.takeForResponse(size) : undefined);
    if (refusal !== undefined) throw refusal;
    const { model } = this.lease.target;
    const attempts = call.record.attempts.length + 1;
    call.response.servedBy = {
      provider: this.context.provider.name,
      model,
      attempts,
      dropped: plan.dropped,
      tokenCap: call.reservation.attempt?.tokenCap,
      providerRequestId: undefined,
      relayed: undefined,
    };
    call.cancellation.enter(this);
    this.plan = plan;
    this.context.isOptionalRoute = plan.route === 'other';
    this.traceHeaders = call.record.trace?.startAttempt(this.lease.target.config.provider);
    this.sentAt = performance.now();
    const response = new Promise<ResponseBody>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    try {
      if ('body' in plan) this.upstream = this.send(plan.body, this);
      else (this.reader = new SplitRequest(plan, this)).fill();
    } catch (thrown) {
      this.failWith(thrown);
    }
    return response;
  }

  private accepted(now: number): void {
    this.lease.recordFirstContent(now);
    this.repairs?.remember();
  }

  private keepHead(head: ResponseHead): void {
    this.responseHead = head;
    if (this.call.response.servedBy !== undefined) this.call.response.servedBy.providerRequestId = head.requestId;
  }

  private failWith(thrown: unknown): void {
    const { reject } = this;
    if (reject === undefined) return;
    const error = this.abortedWith ?? GatewayError.from(thrown);
    this.upstream?.cancel();
    this.reader?.abandon();
    this.call.capacity.dropResponseBytes();
    this.record(error, performance.now());
    if (!this.context.wasRefused) return reject(error);
    const { call, request, plan, thread, context } = this;
    // The search for a repair may need the worker thread.
    withRecourse(error, { call, request, plan, thread, target: this.lease.target, report: context.report }).then(
      reject,
      (thrown: unknown) => reject(GatewayError.from(thrown)),
    );
  }

  /** `now` is when the provider's response ended, so that the time taken to read it counts as the gateway's own. */
  private conclude(how: 'complete' | 'ended' | 'cut', now = performance.now()): void {
    const { resolve, reject, reader } = this;
    if (resolve === undefined || reader === undefined || this.isReading) return;
    const reading = reader.read?.();
    if (reading !== undefined) {
      this.isReading = true;
      return void reading.then(() => {
        this.isReading = false;
        this.conclude(how, now);
      });
    }
    let body: ResponseBody;
    try {
      body = reader.close(how === 'ended');
    } catch (thrown) {
      return this.readAsCapped() ? this.conclude(how) : this.failWith(thrown);
    }
    if (how === 'cut') this.upstream?.cancel();
    else this.upstream?.release();
    if (this.abortedWith !== undefined) {
      this.record(this.abortedWith, now);
      return reject?.(this.abortedWith);
    }
    if (!this.call.response.isCommitted) this.accepted(now);
    this.record(undefined, now);
    resolve(body);
  }

  /** Replaces an error that only says that the token cap was reached with the response that says the same. */
  private readAsCapped(): boolean {
    const { call, context, plan, responseHead: head } = this;
    if (head?.status !== 400 || plan.route !== 'chat' || call.dialect.name === 'chat') return false;
    const capped = cappedResponse(context.report, this.request.stream);
    if (capped === undefined) return false;
    context.report = undefined;
    context.wasRefused = false;
    try {
      this.reader = chooseReader({ ...head, status: 200 }, plan as CallPlan, call, context, this);
      this.reader.push(capped);
      return true;
    } catch {
      return false;
    }
  }

  private record(error: GatewayError | undefined, endedAt: number): void {
    this.resolve = this.reject = undefined;
    const usage = error === undefined ? this.reader?.usage : this.usageIfFailed(error, endedAt);
    this.call.deadlines.addWait(endedAt - this.sentAt);
    this.call.record.addAttempt(this.toRecord(error, endedAt, usage));
  }

  /** Returns what the provider has reported, or else an estimate of what it bills for the failed attempt. */
  private usageIfFailed(error: GatewayError, now: number): Usage | undefined {
    const elapsedMs = now - this.sentAt;
    return failedAttemptUsage(this.call, this.request, this.lease.target, {
      reader: this.reader,
      wasSent: (this.upstream?.sent ?? false) && !this.call.deadlines.isUploading && !wasStale(error, elapsedMs),
      wasRefused: this.context.wasRefused || (this.responseHead?.status ?? 200) >= 300,
      elapsedMs,
    });
  }

  private toRecord(error: GatewayError | undefined, endedAt: number, used: Usage | undefined): AttemptRecord {
    const { target } = this.lease;
    return {
      provider: this.context.provider.name,
      target: target.config.model,
      model: target.model,
      outcome: error?.kind ?? 'ok',
      status: this.responseHead?.status,
      errorCode: error?.code,
      message: error && this.context.messageFor(error, this.request.body?.bytes, this.responseHead?.status),
      providerRequestId: this.responseHead?.requestId,
      repairs: this.repairs?.repairs.map(({ kind }) => kind),
      chargedTo: this.call.reservation.chargedTo,
      durationMs: endedAt - this.sentAt,
      ...this.call.billAt(target, used && withBilledGuardrail(used, (this.plan as CallPlan).billedGuardrail)),
    };
  }
}
