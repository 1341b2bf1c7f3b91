import type { IncomingMessage, ServerResponse } from 'node:http';
import { performance } from 'node:perf_hooks';
import type { Principal } from '@sluice/auth';
import type { Settings } from '@sluice/config';
import {
  ByteList,
  GatewayError,
  RequestRecord,
  costOf,
  estimatedUsage,
  type AttemptRecord,
  type Endpoint,
  type NanoUsd,
  type Price,
  type SkippedTarget,
  type Usage,
} from '@sluice/core';
import {
  errorBody,
  errorEvent,
  heartbeat,
  type ClientDialect,
  type ClientRequest,
  type Expected,
} from '@sluice/dialects';
import type { Admission, Claim, ConcurrencySlot, Demand } from '@sluice/limits';
import type { Affinity, RequestScope, Route, Target } from '@sluice/routing';
import {
  BodyReader,
  ClientConnection,
  NoClient,
  type BodyCeiling,
  type Client,
  type Outlet,
  type StreamCodec,
  type Watched,
} from '@sluice/streaming';
import type { Prices, VersionedBill } from '@sluice/usage';
import { endUserOf, tagsOf } from './attribution';
import { conversationKey } from './conversation-key';
import { answerHeaders, clientRequestId, type Served } from './headers';
import { FIRST_NOTE_MS, LOST, MAX_NOTE_GAP_MS, asLost } from './open-note';
import { answerOverdue, bodyOverdue } from './overdue';

/** What is left to send: a whole answer, the last text of a stream, or a failure. */
export type Ending = ByteList | string | GatewayError;

/** Whatever a request is waiting for. There is only ever one. */
export interface Step {
  abort(error: GatewayError): void;
  tick?(now: number): void;
  /** The attempt that it is, as it would be recorded if it ended with `error` now. */
  soFar?(error: GatewayError, now: number): AttemptRecord | undefined;
}

/** What a request reserves of its budgets for one target. */
export interface Reservation {
  readonly cost: NanoUsd;
  /** The cap on each choice that the gateway must add to the request for `cost` to hold. */
  readonly tokenCap?: number;
}

export interface ExchangeOwner {
  /** The server is going away, so clients should take their next request elsewhere. */
  readonly closing: boolean;
  add(exchange: Exchange): void;
  remove(exchange: Exchange): void;
  noteOpen(record: RequestRecord): void;
}

/** The length that an answer is taken to have when targets' prices are compared. */
const USUAL_OUTPUT_TOKENS = 1000;

/** A response with no more than this left to send counts as sent, so that its client's next request finds the slot free. */
const AS_GOOD_AS_SENT = 64 * 1024;

/** A request that is still arriving after this long shows its concurrency slot to other replicas. */
const SLOW_CLIENT_MS = 200;

const NO_TOKENS: Demand = { inputTokens: 0, outputCap: 0 };

/** The context of one inference request, from its headers until its last byte has left. */
export class Exchange implements RequestScope, Watched {
  readonly record: RequestRecord;
  readonly client: Client;
  /** Where a stream is written: the client, or the last stage before it. */
  outlet: Outlet;
  /** It uses no tokens, and says nothing of a target's health or speed. */
  incidental: boolean;
  readonly startedAt: number = performance.now();
  /** For the body at first, then for the first content. There is none after that. */
  deadline: number;
  committed = false;
  aborted: GatewayError | undefined = undefined;
  step: Step | undefined = undefined;
  /** Each is set before anything uses it. */
  caller!: Principal;
  claim!: Claim;
  demand!: Demand;
  /** The service tier that the request asks for. */
  serviceTier: string | undefined = undefined;
  expected: Expected | undefined = undefined;
  isJob = false;
  /** Its form is still arriving, perhaps while it is being sent on. Any wait until then is the client's. */
  isUploading = false;
  receivedAt: number | undefined = undefined;
  /** The gateway makes it for another request. */
  isOwn = false;
  /** The provider that keeps the files or the response that it names. */
  keeper: string | undefined = undefined;
  /** How long its client is willing to wait for each attempt. */
  patience: number | undefined = undefined;
  adapter: { addHeaders(exchange: Exchange, headers: string[]): void } | undefined = undefined;
  onFinish: (() => void) | undefined = undefined;
  /** Absent for a caller with no limits. */
  admission: Admission | undefined = undefined;
  /** Absent for a caller with no `max_concurrent`. */
  slot: ConcurrencySlot | undefined = undefined;
  bodyPause: BodyCeiling | undefined = undefined;
  /** What the current attempt has reserved of the caller's budgets. */
  reservation: Reservation | undefined = undefined;
  served: Served | undefined = undefined;
  /** Time since the body arrived that was not the gateway's: providers and backoff. */
  waitedMs = 0;
  /** A token count was made by the gateway, and not by a provider. */
  estimatedCount = false;
  /** The id of the target that the conversation's reasoning or state came from. */
  issuer: string | undefined = undefined;
  watchIndex = -1;

  private bodyKey: string | undefined = undefined;
  /** Of the stream that has been committed to. */
  private codec: StreamCodec | undefined = undefined;
  /** Guardrails read its stream, and an encoder's own failure event could repeat what they took out. */
  private isScreened = false;
  private reader: BodyReader | undefined = undefined;
  private body: ByteList | undefined = undefined;
  private noteAt: number = this.startedAt + FIRST_NOTE_MS;
  private waits: Set<(error: GatewayError) => void> | undefined = undefined;
  private finished = false;
  private disconnected = false;

  constructor(
    endpoint: Endpoint,
    readonly dialect: ClientDialect,
    readonly incoming: IncomingMessage,
    response: ServerResponse | undefined,
    readonly settings: Readonly<Settings>,
    private readonly owner: ExchangeOwner,
    private readonly prices: Prices,
  ) {
    this.record = new RequestRecord(endpoint, clientRequestId(incoming.headers));
    this.outlet = this.client =
      response === undefined ? new NoClient(this) : new ClientConnection(response, settings, this);
    this.incidental = endpoint === 'count_tokens';
    this.deadline = this.startedAt + settings.receiveTimeout;
    owner.add(this);
  }

  get stream(): boolean {
    return this.record.stream;
  }

  get affinity(): Affinity {
    return { key: conversationKey(this.incoming.headers, this.bodyKey), issuer: this.issuer };
  }

  /** At the prices of the moment when the request arrived. */
  priceAt(target: Target, serviceTier?: string): Price | undefined {
    return this.prices.of(target, this.record.time, serviceTier);
  }

  billAt(target: Target, usage: Usage | undefined): VersionedBill {
    return this.prices.bill(target, this.record.time, usage);
  }

  expectedCost(target: Target): NanoUsd | undefined {
    const { inputTokens, outputCap = Infinity } = this.demand;
    return costOf(estimatedUsage(inputTokens, Math.min(outputCap, USUAL_OUTPUT_TOKENS)), this.priceAt(target));
  }

  skipped({ config, model }: Target, reason: SkippedTarget['reason'], detail?: string): void {
    this.record.noteSkipped({ provider: config.provider.name, model, reason, detail });
  }

  /** Throws if the caller is blocked, or has left while its token was being checked. */
  identify(caller: Principal): void {
    this.caller = caller;
    this.record.keyId = caller.keyId;
    this.record.team = caller.team;
    this.record.teamId = caller.teamId;
    caller.checkBlocked();
    if (this.aborted !== undefined) throw this.aborted;
  }

  readBody(): Promise<ByteList> {
    this.step = this.reader = new BodyReader(this.incoming, this.settings, this.claim, this.bodyPause);
    this.client.inviteBody();
    return this.reader.read(this.claim.turn());
  }

  /** Starts the clock for the first content. */
  received(body: ByteList | undefined): void {
    this.body = body;
    if (this.isUploading) return;
    this.receivedAt = this.reader?.waited === false ? this.startedAt : performance.now();
    this.deadline = this.receivedAt + this.settings.requestTimeout;
  }

  /** An adapter or guardrails have changed it. */
  replaceBody(body: ByteList): void {
    this.body?.clear();
    this.body = body;
  }

  accept(request: Omit<ClientRequest, 'plan'>): void {
    this.record.model = request.model;
    this.record.stream = this.client.heartbeats = request.stream;
    this.demand = this.incidental ? NO_TOKENS : demandOf(request);
    this.serviceTier = request.serviceTier;
    this.record.endUser = endUserOf(this.incoming.headers, request.endUser);
    this.record.tags = tagsOf(this.incoming.headers);
    this.bodyKey = request.conversationKey;
    this.issuer = request.lastIssuer;
    this.expected = request.expected;
    this.isJob = request.isJob ?? false;
    if (this.stream) this.claim.openStream();
  }

  /** For a request that costs nothing, and so needs no budget. */
  acceptFree({ model }: Pick<ClientRequest, 'model'>, route?: Route): void {
    if (this.receivedAt === undefined) this.received(undefined);
    this.incidental = true;
    this.caller = this.caller.without('budgets');
    this.record.configuredModel = route?.config.name;
    this.accept({ model, estimatedInputTokens: 0, stream: false, outputCap: 0, endUser: undefined });
  }

  actFor({ record }: Exchange, timeout: number): void {
    this.isOwn = true;
    this.receivedAt = this.startedAt;
    this.deadline = this.startedAt + timeout;
    this.record.endUser = record.endUser;
    this.record.note({ parent_id: record.id });
  }

  screenThrough(outlet: Outlet): void {
    this.outlet = outlet;
    this.isScreened = true;
  }

  /** Rejects if the request is given up first. It may be called while an attempt is under way. */
  until<T>(work: Promise<T>): Promise<T> {
    const given = new Promise<T>((resolve, reject) => {
      const waits = (this.waits ??= new Set()).add(reject);
      work
        .then(resolve, reject)
        .finally(() => waits.delete(reject))
        .catch(reject);
      if (this.aborted !== undefined) reject(this.aborted);
    });
    return this.committed || this.receivedAt === undefined ? given : this.waitFor(given);
  }

  wait(ms: number): Promise<void> {
    if (this.aborted !== undefined) return Promise.reject(this.aborted);
    return this.waitFor(
      new Promise<void>((resolve, reject) => {
        const timer = setTimeout(resolve, ms);
        this.step = { abort: (error) => (clearTimeout(timer), reject(error)) };
      }),
    );
  }

  /** Leaves the time until `work` is done out of the gateway's overhead. */
  waitFor<T>(work: Promise<T>): Promise<T> {
    const since = performance.now();
    return work.finally(() => (this.waitedMs += performance.now() - since));
  }

  /** A stream's first content is about to be sent. No attempt can follow, so the request's bytes can go. */
  commit(now: number, codec: StreamCodec | undefined): void {
    this.committed = true;
    this.codec = codec;
    this.claim.dropAnswerBytes();
    this.deadline = Infinity;
    this.record.firstTokenMs = now - this.startedAt;
    this.dropBody();
  }

  /** Gives the request up. The step that it is waiting for rejects, which leads to its settlement. */
  abort(error: GatewayError): void {
    if (this.aborted !== undefined || this.finished) return;
    this.aborted = error;
    this.step?.abort(error);
    this.waits?.forEach((reject) => reject(error));
  }

  tick(now: number): void {
    this.client.tick(now);
    const isReceiving = !this.record.admitted && this.receivedAt === undefined && this.reader?.isQueued !== true;
    if (this.finished || (isReceiving && now - this.startedAt >= SLOW_CLIENT_MS)) this.slot?.publish();
    if (this.finished) return;
    if (now >= this.noteAt && this.record.admitted) this.noteOpen(now);
    if (this.reader?.isQueued) this.deadline = now + this.settings.receiveTimeout;
    if (now >= this.deadline) this.abort(this.overdue());
    else this.step?.tick?.(now);
  }

  /** Completes the record. */
  settle(ending: Ending): RequestRecord {
    const { record } = this;
    const now = performance.now();
    record.error = ending instanceof GatewayError ? ending : undefined;
    record.status =
      record.error === undefined || this.client.headersSent ? (this.client.form?.status ?? 200) : record.error.status;
    record.durationMs = now - this.startedAt;
    if (this.receivedAt !== undefined) record.overheadMs = Math.max(now - this.receivedAt - this.waitedMs, 0);
    if (this.served?.dropped !== undefined) record.note({ dropped: this.served.dropped.split(', ') });
    if (this.served?.tokenCap !== undefined) record.note({ token_cap: this.served.tokenCap });
    return record;
  }

  /** Sends the last bytes. */
  finish(ending: Ending): void {
    const { client, dialect } = this;
    const { id } = this.record;
    this.finished = true;
    this.step = undefined;
    this.dropBody();
    this.onFinish?.();
    if (this.disconnected) this.release();
    else if (typeof ending === 'string') client.endStream(ending);
    else if (ending instanceof ByteList) client.send(200, this.headers(), ending);
    else if (client.headersSent && client.form !== undefined) client.breakOff();
    else if (client.headersSent)
      client.endStream(this.streamCodec?.failure?.(ending) ?? errorEvent(ending, dialect, id));
    else client.send(ending.status, this.headers(), ByteList.of(Buffer.from(errorBody(ending, dialect, id))));
    if (client.unsentBytes <= AS_GOOD_AS_SENT) this.slot?.release();
  }

  headers(): string[] {
    const headers = answerHeaders(this.record, this.served);
    if (this.dialect === 'messages') headers.push('request-id', this.record.id);
    if (this.admission !== undefined) headers.push(...this.admission.headers);
    if (this.estimatedCount) headers.push('x-sluice-token-count', 'estimated');
    this.adapter?.addHeaders(this, headers);
    if (this.owner.closing) headers.push('connection', 'close');
    return headers;
  }

  heartbeat(): string {
    return this.streamCodec?.heartbeat?.() ?? heartbeat(this.dialect);
  }

  closed(reason: GatewayError | undefined): void {
    this.disconnected = true;
    this.slot?.release();
    if (this.committed && !this.finished) this.admission?.freeSlots();
    if (this.finished) this.release();
    // A job that is cut off would run at the provider all the same, and its id is needed to bill it.
    else if (reason !== undefined && !(this.isJob && this.served !== undefined)) this.abort(reason);
  }

  private get streamCodec(): StreamCodec | undefined {
    return this.isScreened ? undefined : this.codec;
  }

  private noteOpen(now: number): void {
    const age = now - this.startedAt;
    this.noteAt = now + Math.min(age, MAX_NOTE_GAP_MS);
    this.owner.noteOpen(asLost(this.record, this.step?.soFar?.(LOST, now), age, this.client.headersSent));
  }

  /** The place and the memory are held until the client has taken the answer, or gone. */
  private release(): void {
    (this.claim as Claim | undefined)?.release();
    this.slot?.release();
    this.owner.remove(this);
  }

  private dropBody(): void {
    (this.claim as Claim | undefined)?.dropRequestBytes();
    this.body?.clear();
    this.body = undefined;
  }

  private overdue(): GatewayError {
    if (this.receivedAt === undefined) return bodyOverdue(this.settings.receiveTimeout);
    return answerOverdue(this.deadline - this.receivedAt, this.record.attempts.length > 0 || this.isOwn);
  }
}

function demandOf({ estimatedInputTokens, outputCap, expected }: Omit<ClientRequest, 'plan'>): Demand {
  const batch = expected?.isBatch
    ? { inputTokens: expected.usage.input * expected.times, outputTokens: expected.usage.output * expected.times }
    : undefined;
  return { inputTokens: estimatedInputTokens, outputCap, batch };
}
