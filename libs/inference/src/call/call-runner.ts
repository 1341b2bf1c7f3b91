import { Injectable } from '@nestjs/common';
import { Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { GatewayError, RequestRecords, Traces, endOfTick } from '@sluice/core';
import type { InboundRequest, ResponseWriter } from '@sluice/http-server';
import { Ledger } from '@sluice/ledger';
import { Capacity } from '@sluice/limits';
import { Prices } from '@sluice/pricing';
import { AdmissionControl } from '../admission/admission-control';
import { EarlyLimits } from '../admission/early-limits';
import { RequestAccounts } from '../admission/request-accounts';
import { Dispatcher } from '../attempt/dispatcher';
import { RequestResolver } from '../endpoints/request-resolver';
import { MiddlewareChain } from '../middleware/middleware-chain';
import { Adapters } from './adapters';
import { Call } from './call';
import type { CallResult } from './call-response';
import { OpenCalls } from './open-calls';
import type { EndpointRoute } from './routed-request';

/** Everything that `CallRunner` needs to know about a request. */
export interface CallRequest {
  readonly route: EndpointRoute;
  readonly message: InboundRequest;
  /** True if the gateway itself wrote the request. Such a call has no trace, no early limits and no middleware. */
  readonly isInternal?: boolean;
  /** The call that an internal call serves. The two share one in-flight slot. */
  readonly parent?: Call;
}

/** Translating or guarding a body above this size can take milliseconds. */
const MUCH_WORK_BYTES = 16 * 1024;

/** Runs every call, whichever transport it came by. `run` lists the stages of a request in order. */
@Injectable()
export class CallRunner {
  constructor(
    private readonly config: ConfigStore,
    private readonly openCalls: OpenCalls,
    private readonly capacity: Capacity,
    private readonly earlyLimits: EarlyLimits,
    private readonly resolver: RequestResolver,
    private readonly requestAccounts: RequestAccounts,
    private readonly admission: AdmissionControl,
    private readonly middleware: MiddlewareChain,
    private readonly dispatcher: Dispatcher,
    private readonly prices: Prices,
    private readonly records: RequestRecords,
    private readonly ledger: Ledger,
    private readonly traces: Traces,
    private readonly adapters: Adapters,
  ) {}

  /**
   * Runs a call and writes its response. `principal` may be an authentication that is still under way, or has failed.
   * Never rejects: every path, including a disconnect, reaches the one settlement at the bottom. Returns the result.
   */
  async run(
    principal: Principal | Promise<Principal>,
    { route, message, isInternal, parent }: CallRequest,
    writer: ResponseWriter,
  ): Promise<CallResult> {
    const { settings } = this.config.current;
    const call = new Call(route.endpoint, message, writer, settings, parent, this.openCalls, this.prices);
    if (route.errorFormat !== undefined) call.response.errorFormat = route.errorFormat;
    if (!isInternal) call.record.trace = this.traces.start?.(message, call.record, route.path);
    let result: CallResult;
    try {
      // A step returns a promise only when it has to wait, which saves the usual request several `await`s.
      call.identify(principal instanceof Promise ? await principal : principal, this.capacity);
      const checked = isInternal || route.defersLimits ? undefined : this.earlyLimits.check(call);
      if (checked instanceof Promise) await checked;
      const resolved =
        route.resolve === undefined
          ? this.resolver.resolve(call, await call.readBody(), route.scan)
          : await route.resolve(call);
      const routed = resolved instanceof Promise ? await resolved : resolved;
      const charged = this.requestAccounts.add(call);
      if (charged instanceof Promise) await charged;
      const admitted =
        routed.route === undefined && routed.skipsAdmission ? undefined : this.admission.admit(call, routed);
      if (admitted instanceof Promise) await admitted;
      // A store admits many calls at once. Those with much work left queue again, where an overload can be seen.
      if (admitted instanceof Promise && call.capacity.requestBytes > MUCH_WORK_BYTES)
        await call.capacity.waitToStart();
      if (routed.route === undefined) result = await routed.respond();
      else result = await (isInternal ? this.dispatcher : this.middleware).run(call, routed);
    } catch (thrown) {
      result = GatewayError.from(thrown);
      // A heartbeat during the settlement would send the status 200, and the error could then only be an event.
      writer.sendsHeartbeats = false;
      this.earlyLimits.noteRefusal(call, result);
    }

    const adapter = this.adapters.current;
    const sent = adapter && result instanceof GatewayError ? adapter.reformat(result, call.dialect) : result;
    await (this.admission.settle(call) ?? endOfTick());
    this.records.emit(call.settle(sent));
    adapter?.settled(call);
    // Yield here, so that the other calls that end in this event-loop iteration are journalled in the same write.
    await Promise.resolve();
    this.ledger.commit();
    call.finish(sent);
    return result;
  }
}
