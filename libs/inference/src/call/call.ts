import { Principal } from '@sluice/auth';
import { Settings } from '@sluice/config';
import {
  ByteList,
  ENDPOINTS,
  GatewayError,
  RequestRecord,
  type Account,
  type Endpoint,
  type EndpointSpec,
  type Price,
  type Usage,
} from '@sluice/core';
import { CLIENT_DIALECTS, type ClientDialect, type ClientRequest } from '@sluice/dialects';
import {
  clientRequestId,
  type InboundRequest,
  type PendingBody,
  type ResponseListener,
  type ResponseWriter,
} from '@sluice/http-server';
import { Capacity, CapacityLease } from '@sluice/limits';
import { Prices, type VersionedBill } from '@sluice/pricing';
import type { Route, Target } from '@sluice/routing';
import type { StreamCodec, Watched } from '@sluice/streaming';
import type { TargetRepairs } from '../attempt/repair/target-repairs';
import { endUserOf, tagsOf } from './attribution';
import { NO_DEMAND, demandOf, withoutTokens, type CallDemand, type ScannedRequest } from './call-demand';
import { CallResponse, type CallResult } from './call-response';
import { Cancellation } from './cancellation';
import { Deadlines } from './deadlines';
import { FIRST_JOURNAL_MS, GATEWAY_LOST, MAX_JOURNAL_GAP_MS, inProgressRecord } from './in-progress-record';
import { Reservation } from './reservation';
import { responseHeaders } from './response-headers';
import { RoutingScope } from './routing-scope';
import { shareHolderOf } from './share-holder';

/** The set of open calls, as one call sees it. */
export interface CallOwner {
  add(call: Call): void;
  remove(call: Call): void;
  /** Journals what the ledger should say of a call that is still open, in case this process dies. */
  journalInProgress(record: RequestRecord): void;
  addHeaders(call: Call, headers: string[]): void;
}

/**
 * A response with no more than this many bytes left to send counts as sent, so that its client's next request finds the
 * concurrency slot free.
 */
const NEARLY_SENT_BYTES = 64 * 1024;

/** A request that is still arriving after this long publishes its concurrency slot to other replicas. */
const SLOW_CLIENT_MS = 200;

/**
 * A single request, from its headers until the last byte of its response has been sent, with all its attempts. Each
 * part owns its own state. This class holds the steps of the lifecycle that touch several parts.
 */
export class Call implements Watched, ResponseListener {
  readonly endpoint: EndpointSpec;
  readonly dialect: ClientDialect;
  readonly record: RequestRecord;
  readonly deadlines: Deadlines;
  readonly response: CallResponse;
  readonly cancellation = new Cancellation();
  readonly reservation = new Reservation();
  readonly routing: RoutingScope = new RoutingScope(this);
  /** The repairs that the request has had, by target id. Absent until a provider refuses it. */
  repairs: Map<string, TargetRepairs> | undefined = undefined;
  watchIndex = -1;

  private identity: Principal | undefined = undefined;
  private lease: CapacityLease | undefined = undefined;
  private currentDemand = NO_DEMAND;
  private unmetered: boolean;
  private pendingBody: PendingBody | undefined = undefined;
  private body: ByteList | undefined = undefined;
  private cleanUps: (() => void)[] | undefined = undefined;
  private journalAt: number;
  private isFinished = false;
  private isDisconnected = false;

  constructor(
    endpoint: Endpoint,
    readonly request: InboundRequest,
    writer: ResponseWriter,
    /** The settings as they were when the request arrived. */
    readonly settings: Readonly<Settings>,
    /** The call on whose behalf the gateway makes this one, if any. */
    readonly parent: Call | undefined,
    private readonly owner: CallOwner,
    private readonly prices: Pick<Prices, 'of' | 'bill'>,
  ) {
    this.endpoint = ENDPOINTS[endpoint];
    this.dialect = CLIENT_DIALECTS[this.endpoint.dialect];
    this.record = new RequestRecord(endpoint, clientRequestId(request.headers));
    this.deadlines = new Deadlines(request.startedAt, settings);
    this.response = new CallResponse(writer, this.dialect);
    this.unmetered = this.endpoint.isUnmetered;
    this.journalAt = request.startedAt + FIRST_JOURNAL_MS;
    writer.open(this, settings);
    owner.add(this);
  }

  /**
   * The authenticated client. Available once `identify` has run, which is before any route or middleware sees the call.
   */
  get principal(): Principal {
    return this.identity as Principal;
  }

  /** The call's in-flight slot and memory. Available once `identify` has succeeded. */
  get capacity(): CapacityLease {
    return this.lease as CapacityLease;
  }

  get isIdentified(): boolean {
    return this.lease !== undefined;
  }

  get demand(): CallDemand {
    return this.currentDemand;
  }

  /** True for calls that use no tokens, such as token counts. Such calls do not affect a target's health or latency. */
  get isUnmetered(): boolean {
    return this.unmetered;
  }

  /** Returns the target's price as of the moment when the request arrived. */
  priceAt(target: Target, serviceTier?: string): Price | undefined {
    return this.prices.of(target, this.record.time, serviceTier);
  }

  billAt(target: Target, usage: Usage | undefined): VersionedBill {
    return this.prices.bill(target, this.record.time, usage);
  }

  /** Throws if the principal is blocked, if the client left during authentication, or if the replica is full. */
  identify(principal: Principal, replica: Pick<Capacity, 'acquire'>): void {
    this.identity = principal;
    this.record.keyId = principal.keyId;
    this.record.team = principal.team;
    this.record.teamId = principal.teamId;
    this.record.userId = principal.userId;
    principal.checkBlocked();
    this.cancellation.throwIfAborted();
    this.lease = this.parent?.capacity.forInternalCall() ?? replica.acquire(shareHolderOf(principal));
  }

  /** Also charges the call to accounts that its request names. Throws a 403 if one of them is blocked. */
  addAccounts(accounts: readonly Account[]): void {
    this.identity = this.principal.with(accounts);
    this.identity.checkBlocked();
  }

  /** Reads the whole body. Pass it to `received` next. */
  readBody(): Promise<ByteList> {
    this.pendingBody = this.request.openBody(this.settings, this.capacity, this.reservation.bodyCeiling);
    return this.cancellation.enter(this.pendingBody).read(this.capacity.waitToStart());
  }

  /** Starts the wait for the first content, and keeps `body` until no attempt can need it. */
  received(body: ByteList | undefined): void {
    this.body = body;
    this.deadlines.markReceived(this.pendingBody?.waited === false ? this.deadlines.startedAt : performance.now());
  }

  /** Frees the current body for one that an adapter or a guardrail has changed. */
  replaceBody(body: ByteList): void {
    this.body?.clear();
    this.body = body;
  }

  /** Records the scanned request's demand and attribution on the call. */
  accept(request: ScannedRequest): void {
    const { record, routing } = this;
    record.model = request.model;
    record.stream = this.response.writer.sendsHeartbeats = request.stream;
    record.endUser = endUserOf(this.request.headers, request.endUser);
    record.tags = tagsOf(this.request.headers);
    routing.conversationKey = request.conversationKey;
    routing.issuer = request.lastIssuer;
    this.currentDemand = demandOf(request, this.unmetered);
    if (request.stream) this.capacity.openStream();
  }

  /** Replaces `accept` for a request that costs nothing, and so needs no budget. */
  acceptUnmetered({ model }: Pick<ClientRequest, 'model'>, route?: Route): void {
    if (this.deadlines.receivedAt === undefined) this.received(undefined);
    this.unmetered = true;
    this.identity = this.principal.without('budgets');
    this.record.configuredModel = route?.config.name;
    this.accept(withoutTokens(model));
  }

  /** Waits for work outside the gateway, such as a store or an external guardrail. Rejects if the call is aborted. */
  race<T>(work: Promise<T>): Promise<T> {
    const raced = this.cancellation.race(work);
    const isCountedAlready = this.response.isCommitted || this.deadlines.receivedAt === undefined;
    return isCountedAlready ? raced : this.deadlines.excludeFromOverhead(raced);
  }

  /** Adds a function that runs when the call has been settled, just before its last bytes are sent. */
  onFinish(cleanUp: () => void): void {
    (this.cleanUps ??= []).push(cleanUp);
  }

  /** Called just before a stream's first content is sent. No attempt can follow, so the request's body is freed. */
  commit(now: number, codec: StreamCodec | undefined): void {
    this.response.commit(codec);
    this.deadlines.clear();
    this.record.firstTokenMs = now - this.deadlines.startedAt;
    this.capacity.dropResponseBytes();
    this.dropBody();
  }

  tick(now: number): void {
    const { deadlines, record } = this;
    this.response.writer.tick(now);
    const isQueued = this.pendingBody?.isQueued === true;
    const isReceiving = !record.admitted && deadlines.receivedAt === undefined && !isQueued;
    const isSlowClient = this.isFinished || (isReceiving && now - deadlines.startedAt >= SLOW_CLIENT_MS);
    if (isSlowClient) this.reservation.slot?.publish();
    if (this.isFinished) return;
    if (now >= this.journalAt && record.admitted) this.journalInProgress(now);
    if (isQueued) deadlines.extendReceive(now);
    const overdue = deadlines.check(now, record.attempts.length > 0 || this.parent !== undefined);
    if (overdue !== undefined) this.cancellation.abort(overdue);
    else this.cancellation.step?.tick?.(now);
  }

  /** Completes the record, and returns it. */
  settle(result: CallResult): RequestRecord {
    const { record, deadlines } = this;
    const { servedBy } = this.response;
    const now = performance.now();
    record.error = result instanceof GatewayError ? result : undefined;
    record.status = this.response.statusFor(record.error);
    record.durationMs = now - deadlines.startedAt;
    record.overheadMs = deadlines.overheadMs(now);
    if (servedBy?.dropped !== undefined) record.note({ dropped: servedBy.dropped.split(', ') });
    if (servedBy?.tokenCap !== undefined) record.note({ token_cap: servedBy.tokenCap });
    return record;
  }

  /** Sends the last bytes. */
  finish(result: CallResult): void {
    this.isFinished = true;
    this.cancellation.close();
    this.dropBody();
    this.cleanUps?.forEach((cleanUp) => cleanUp());
    if (this.isDisconnected) this.release();
    else this.response.end(result, this.record.id, this);
    if (this.response.writer.unsentBytes <= NEARLY_SENT_BYTES) this.reservation.slot?.release();
  }

  headers(): string[] {
    const headers = responseHeaders(this.record, this.response.servedBy);
    const { requestIdHeader } = this.dialect;
    const { admission } = this.reservation;
    if (requestIdHeader !== undefined) headers.push(requestIdHeader, this.record.id);
    if (admission !== undefined) headers.push(...admission.headers);
    if (this.response.addedHeaders !== undefined) headers.push(...this.response.addedHeaders);
    this.owner.addHeaders(this, headers);
    return headers;
  }

  heartbeat(): string {
    return this.response.heartbeat();
  }

  closed(reason: GatewayError | undefined): void {
    this.isDisconnected = true;
    this.reservation.slot?.release();
    if (this.isFinished) return this.release();
    if (this.response.isCommitted) this.reservation.admission?.freeSlots();
    // A job that has been sent runs at the provider even if its client leaves, and its id is needed to bill it.
    const isStartingJob = this.demand.isJob && this.response.servedBy !== undefined;
    if (reason !== undefined && !isStartingJob) this.cancellation.abort(reason);
  }

  private journalInProgress(now: number): void {
    const ageMs = now - this.deadlines.startedAt;
    const attempt = this.cancellation.step?.recordSoFar?.(GATEWAY_LOST, now);
    this.journalAt = now + Math.min(ageMs, MAX_JOURNAL_GAP_MS);
    this.owner.journalInProgress(inProgressRecord(this.record, attempt, ageMs, this.response.writer.headersSent));
  }

  /** The in-flight slot and the memory are held until the client has taken the response, or has left. */
  private release(): void {
    this.lease?.release();
    this.owner.remove(this);
  }

  private dropBody(): void {
    this.lease?.dropRequestBytes();
    this.body?.clear();
    this.body = undefined;
  }
}
