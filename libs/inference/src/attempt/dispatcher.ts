import { Injectable } from '@nestjs/common';
import { GatewayError, type ByteList, type NanoUsd } from '@sluice/core';
import { applyEdits, type ClientRequest } from '@sluice/dialects';
import { Quotas } from '@sluice/limits';
import { ConversationMemory } from '@sluice/memory';
import { Providers } from '@sluice/providers';
import { Router, type Lease, type Target } from '@sluice/routing';
import { AdmissionControl } from '../admission/admission-control';
import { AttemptBudgets } from '../admission/attempt-budgets';
import { withTokenCap } from '../admission/budget-reservation';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { AttemptReservation } from '../call/reservation';
import type { RoutedRequest } from '../call/routed-request';
import { CodecThread } from '../thread/codec-thread';
import { Attempt } from './attempt';
import { BudgetGate } from './budget-gate';
import { CodecContext } from './codec-context';
import { QuotaGate } from './quota-gate';
import { describeRefusal } from './repair/refusals';
import { StatePins } from './state-pins';
import { TokenCounts } from './token-counts';

/** Runs the attempt loop for an admitted call, and puts each attempt through its budgets and its target's quota. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly router: Router,
    private readonly providers: Providers,
    private readonly admission: AdmissionControl,
    private readonly attemptBudgets: AttemptBudgets,
    private readonly quotas: Quotas,
    private readonly memory: ConversationMemory,
    private readonly pins: StatePins,
    private readonly counts: TokenCounts,
    private readonly thread: CodecThread,
  ) {}

  /** Returns the part of the response that has not been sent yet. */
  async run(call: Call, routed: RoutedRequest): Promise<ResponseBody> {
    const { request, route } = routed;
    const pin = request.state && (await this.pins.find(request.state, route, call));
    call.routing.issuer ??= pin?.issuer?.target;
    const { pinnedProvider } = call.routing;
    const gate = new QuotaGate(this.quotas, call);
    let budgetGate = undefined as BudgetGate | undefined;
    /** The cost at each target that could not be reserved because of other calls' reservations. */
    let uncovered: Map<Target, NanoUsd> | undefined;
    const attempt = (lease: Lease): Promise<ResponseBody> => {
      const { target } = lease;
      pin?.check(target);
      if (pinnedProvider !== undefined && pinnedProvider !== target.config.provider.name)
        throw storedElsewhere(pinnedProvider);
      const edits = target.config.edits?.get(call.record.endpoint);
      if (edits === undefined) return reserve(lease, request);
      return withBody(request, request.body && applyEdits(request.body, edits), (edited) => reserve(lease, edited));
    };
    /** Continues with the scan of a changed body, or with `unchanged` if there is none. */
    const withBody = (
      unchanged: ClientRequest,
      body: ByteList | undefined,
      next: (request: ClientRequest) => Promise<ResponseBody>,
    ): Promise<ResponseBody> => {
      const scanned = body && routed.json ? this.thread.scan(call, body, routed.json.scan) : unchanged;
      return scanned instanceof Promise ? scanned.then(next) : next(scanned);
    };
    const reserve = (lease: Lease, edited: ClientRequest): Promise<ResponseBody> => {
      const { target } = lease;
      const budgets = this.attemptBudgets.select(call, edited, lease);
      if (budgets === undefined) return proceed(lease, edited, this.admission.sizeAttempt(call, edited, target));
      budgetGate ??= new BudgetGate(this.attemptBudgets);
      return budgetGate.through({ call, request: edited, target, budgets }, (size) => proceed(lease, edited, size));
    };
    const proceed = (lease: Lease, edited: ClientRequest, reservation?: AttemptReservation): Promise<ResponseBody> => {
      const { target } = lease;
      const context = new CodecContext(call, lease, this.providers.get(target.config.provider), this.memory);
      call.reservation.attempt = reservation;
      const send = (): Promise<ResponseBody> => {
        if (routed.attempt !== undefined) return routed.attempt(lease);
        const cap = reservation?.tokenCap;
        return withBody(edited, cap === undefined ? undefined : withTokenCap(call, edited, target, cap), (sent) =>
          new Attempt(call, sent, lease, context, this.thread, routed.json?.scan).run(pin?.isForeignTo(target)),
        );
      };
      if (call.endpoint.countField !== undefined)
        return this.counts.orEstimate(send, call, routed.json?.body as ByteList);
      if (call.isUnmetered) return send();
      const gated = (): Promise<ResponseBody> =>
        target.config.quota === undefined ? send() : gate.through(target, send);
      const covered = reservation && this.admission.extendReservation(call, reservation.cost);
      if (reservation === undefined || covered === undefined) return gated();
      return covered.then(gated, (error: unknown) => {
        (uncovered ??= new Map()).set(target, reservation.cost);
        throw error;
      });
    };
    const queue = async (targets: readonly Target[]): Promise<Target> => {
      const atQuota = targets.filter((target) => !uncovered?.has(target) && !budgetGate?.isBlocked(target));
      if (atQuota.length > 0) return gate.queue(atQuota);
      const target = targets[0] as Target;
      if (budgetGate?.isBlocked(target)) return budgetGate.wait(target).then(() => target);
      await this.admission.waitToExtendReservation(call, uncovered?.get(target) as NanoUsd);
      uncovered?.delete(target);
      return target;
    };
    try {
      return await this.router.run(route, call.routing, attempt, { queue });
    } catch (error) {
      describeRefusal(call, error);
      throw error;
    } finally {
      gate.close();
      budgetGate?.close();
    }
  }
}

function storedElsewhere(provider: string): GatewayError {
  const message = `The request refers to something that the provider "${provider}" keeps, and this model has no target at that provider.`;
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'unknown_provider_state', message });
}
