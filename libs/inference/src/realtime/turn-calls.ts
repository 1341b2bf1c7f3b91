import {
  GatewayError,
  RequestRecord,
  totalInput,
  type AttemptRecord,
  type RequestHeaders,
  type RequestRecords,
} from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import { BufferedRequest, NullWriter } from '@sluice/http-server';
import type { Ledger } from '@sluice/ledger';
import type { Prices } from '@sluice/pricing';
import type { Route, Router } from '@sluice/routing';
import type { Call } from '../call/call';
import type { CallRunner } from '../call/call-runner';
import { GATEWAY_LOST, inProgressRecord } from '../call/in-progress-record';
import type { RoutedRequest } from '../call/routed-request';
import type { SessionPolicy } from './session-policy';
import type { PinnedModel, Turn, TurnOutcome } from './turn';

export const REALTIME_ROUTE = { endpoint: 'realtime', path: '/v1/realtime' } as const;

/** What the turns of a session keep from its upgrade. */
export interface SessionTerms {
  /** The upgrade's headers, by which each turn is authenticated and attributed. */
  readonly headers: RequestHeaders;
  readonly model: PinnedModel;
  readonly record: RequestRecord;
  readonly chargedTo: readonly string[] | undefined;
  readonly sharedCustomer: string | undefined;
}

export interface TurnListener {
  admitted(): void;
  refused(error: GatewayError): void;
  /** Called if the gateway aborts the turn's call, as it does when a shutdown has waited long enough. */
  aborted(error: GatewayError): void;
}

/** Describes a realtime call to admission. Its attempts send no HTTP request, so it has no plan. */
export function realtimeRequest(model: string, estimatedInputTokens: number, outputCap: number): ClientRequest {
  const plan = (): never => {
    throw new Error('A realtime call makes its own attempts.');
  };
  return { model, estimatedInputTokens, outputCap, stream: true, endUser: undefined, plan };
}

/** Runs each turn as a call, with its own authentication, limits, reservation and ledger row. */
export class TurnCalls {
  constructor(
    private readonly runner: CallRunner,
    private readonly policy: SessionPolicy,
    private readonly router: Router,
    private readonly prices: Prices,
    private readonly records: RequestRecords,
    private readonly ledger: Ledger,
  ) {}

  /** Resolves when the turn is in the journal, or has been refused before it began. */
  async run(session: SessionTerms, turn: Turn, listener: TurnListener): Promise<void> {
    const resolve = (call: Call): Promise<RoutedRequest> => Promise.resolve(this.route(call, session, turn, listener));
    const message = new BufferedRequest(REALTIME_ROUTE.path, session.headers, {});
    // A transcription runs beside the response to the same speech, so it must not take that response's place.
    const principal = this.policy
      .authenticate(session.headers)
      .then((found) => (turn.kind === 'transcription' ? found.without('limits') : found));
    const result = await this.runner.run(
      principal,
      { route: { ...REALTIME_ROUTE, resolve }, message },
      new NullWriter(),
    );
    if (turn.isAdmitted || !(result instanceof GatewayError)) return;
    listener.refused(result);
    if (turn.id !== undefined) await this.billRefused(session, turn, result);
  }

  private route(call: Call, session: SessionTerms, turn: Turn, listener: TurnListener): RoutedRequest {
    const { model, expected } = turn;
    const request = {
      ...realtimeRequest(model.name, totalInput(expected), turn.outputCap),
      expected: turn.kind === 'transcription' ? { usage: expected, times: 1 } : undefined,
    };
    call.received(undefined);
    call.accept(request);
    describe(call.record, session, turn);
    this.policy.permitted(call.principal, session.model.name);
    if (turn.kind === 'transcription') this.policy.checkTranscriber(call.principal, model);
    return { request, route: this.pinned(model), attempt: () => this.attempt(call, turn, listener) };
  }

  /** An open session cannot move, so its turns ignore a drain, and neither obey nor affect the circuit breaker. */
  private pinned({ route, target }: PinnedModel): Route {
    return this.router.isolated(route, target);
  }

  private async attempt(call: Call, turn: Turn, listener: TurnListener): Promise<string> {
    const { record } = call;
    const toRecord = (outcome: TurnOutcome): AttemptRecord =>
      this.attemptRecord(record, turn, outcome, call.reservation.chargedTo);
    call.cancellation.throwIfAborted();
    call.commit(performance.now(), undefined);
    call.cancellation.enter({
      abort: (error) => {
        turn.end(undefined, error);
        listener.aborted(error);
      },
      recordSoFar: (error) => toRecord({ usage: turn.estimate, error }),
    });
    this.noteOpen(record, turn, call.reservation.chargedTo);
    turn.isAdmitted = true;
    listener.admitted();
    const outcome = await call.deadlines.excludeFromOverhead(turn.ended);
    record.firstTokenMs = turn.firstOutputAt && Math.max(turn.firstOutputAt - call.deadlines.startedAt, 0);
    record.addAttempt(toRecord(outcome));
    if (outcome.error !== undefined) throw outcome.error;
    return '';
  }

  /** The provider bills a turn that it began by itself, even if the gateway then refuses it, so it gets a row too. */
  private async billRefused(session: SessionTerms, turn: Turn, error: GatewayError): Promise<void> {
    const { keyId, team, teamId, userId, endUser, tags, clientRequestId, id } = session.record;
    const record = new RequestRecord('realtime', clientRequestId ?? id);
    const shared = session.sharedCustomer === undefined ? undefined : [session.sharedCustomer];
    const chargedTo = turn.kind === 'response' ? session.chargedTo : shared;
    Object.assign(record, { keyId, team, teamId, userId, endUser, tags, error, admitted: true, stream: true });
    describe(record, session, turn);
    this.noteOpen(record, turn, chargedTo);
    record.addAttempt(this.attemptRecord(record, turn, await turn.ended, chargedTo));
    record.status = error.status;
    record.durationMs = Date.now() - record.time;
    this.records.emit(record);
    this.ledger.commit();
  }

  /** Journals the turn at once, so that it is billed even if this process dies in the turn's first second. */
  private noteOpen(record: RequestRecord, turn: Turn, chargedTo: readonly string[] | undefined): void {
    const attempt = this.attemptRecord(record, turn, { usage: turn.estimate, error: GATEWAY_LOST }, chargedTo);
    this.ledger.noteOpen(inProgressRecord(record, attempt, 0, false));
  }

  private attemptRecord(
    { time }: RequestRecord,
    { id, model: { target } }: Turn,
    { usage, error }: TurnOutcome,
    chargedTo: readonly string[] | undefined,
  ): AttemptRecord {
    return {
      provider: target.config.provider.name,
      target: target.config.model,
      model: target.model,
      outcome: error?.kind ?? 'ok',
      status: undefined,
      errorCode: error?.code,
      providerRequestId: id?.slice(0, 200),
      chargedTo,
      durationMs: Math.max(Date.now() - time, 0),
      ...this.prices.bill(target, time, usage),
    };
  }
}

function describe(record: RequestRecord, session: SessionTerms, { kind, model }: Turn): void {
  record.model = model.name;
  record.configuredModel = kind === 'response' ? session.record.configuredModel : model.route.config.name;
  // The ledger leaves a row that has a parent out of the daily limits, from which only transcriptions are exempt.
  if (kind === 'transcription') record.note({ parent_id: session.record.id });
}
