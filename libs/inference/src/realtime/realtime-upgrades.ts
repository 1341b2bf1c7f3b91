import { Injectable } from '@nestjs/common';
import { Authenticator } from '@sluice/auth';
import { Spending } from '@sluice/budgets';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError, RequestRecords, type RequestHeaders } from '@sluice/core';
import type { ClientSocket, Upgrade } from '@sluice/http-server';
import { Ledger } from '@sluice/ledger';
import { BudgetSpentError, Capacity } from '@sluice/limits';
import { Prices } from '@sluice/pricing';
import { Providers } from '@sluice/providers';
import { Router, type Lease } from '@sluice/routing';
import { AttemptBudgets } from '../admission/attempt-budgets';
import { ruledOut } from '../admission/budget-errors';
import type { Call } from '../call/call';
import { CallRunner } from '../call/call-runner';
import type { RoutedRequest } from '../call/routed-request';
import { shareHolderOf } from '../call/share-holder';
import { requestedModel, withProtocolKey } from './handshake';
import { HandshakeWriter } from './handshake-writer';
import { MAX_MESSAGE_SIZE, ProviderSockets, type ProviderSocket } from './provider-sockets';
import { RealtimeSession, type SessionServices } from './realtime-session';
import { RESERVED_OUTPUT_TOKENS } from './session-meter';
import { SessionPolicy } from './session-policy';
import { REALTIME_ROUTE, TurnCalls, realtimeRequest, type SessionTerms } from './turn-calls';

/** Runs each upgrade as a call that costs nothing, and starts the session if the call succeeds. */
@Injectable()
export class RealtimeUpgrades {
  private readonly services: SessionServices;
  private readonly sockets: ProviderSockets;

  constructor(
    private readonly runner: CallRunner,
    private readonly budgets: AttemptBudgets,
    authenticator: Authenticator,
    router: Router,
    catalog: Catalog,
    spending: Spending,
    prices: Prices,
    records: RequestRecords,
    ledger: Ledger,
    providers: Providers,
    config: ConfigStore,
    capacity: Capacity,
  ) {
    const policy = new SessionPolicy(authenticator, router, catalog, spending, prices);
    this.services = { config, capacity, policy, calls: new TurnCalls(runner, policy, router, prices, records, ledger) };
    this.sockets = new ProviderSockets(providers);
  }

  async handle(upgrade: Upgrade): Promise<void> {
    const { policy } = this.services;
    const headers = withProtocolKey(upgrade.request.headers);
    const writer = new HandshakeWriter(upgrade.writer);
    let session = undefined as RealtimeSession | undefined;
    const resolve = (call: Call): Promise<RoutedRequest> => {
      // One output token is reserved, so that a spent budget or a missing price refuses the upgrade.
      const request = realtimeRequest(requestedModel(upgrade.request), 0, 1);
      call.received(undefined);
      call.accept(request);
      const route = policy.permitted(call.principal, request.model);
      call.record.configuredModel = route.config.name;
      const attempt = async (lease: Lease): Promise<string> => {
        await this.checkBudgets(call, request.model, lease);
        const upstream = await this.sockets.attempt(call, lease);
        call.commit(performance.now(), undefined);
        const client = await accept(upgrade, call, upstream);
        const terms = termsOf(call, lease, request.model, headers);
        session = new RealtimeSession(client, upstream, terms, call.principal, this.services);
        return '';
      };
      return Promise.resolve({ request, route, attempt });
    };
    const request = { route: { ...REALTIME_ROUTE, resolve }, message: upgrade.request };
    await this.runner.run(policy.authenticate(headers), request, writer);
    // The session starts after the upgrade has been settled, so that its first response finds the concurrency slot free.
    session?.start();
  }

  /**
   * Rules a target out if its provider's budget or its model's cannot cover a response with no cap. Otherwise a client
   * whose session that budget has ended would get the same target again, and never a fallback.
   */
  private async checkBudgets(call: Call, model: string, lease: Lease): Promise<void> {
    const request = realtimeRequest(model, 0, RESERVED_OUTPUT_TOKENS);
    const budgets = this.budgets.select(call, request, lease);
    if (budgets === undefined) return;
    const hold = await this.budgets.reserve({ call, request, target: lease.target, budgets });
    const { refusal } = hold.admission;
    if (refusal === undefined) this.budgets.settle(hold, 0);
    else if (refusal instanceof BudgetSpentError) throw ruledOut(refusal);
  }
}

async function accept(upgrade: Upgrade, call: Call, { socket }: ProviderSocket): Promise<ClientSocket> {
  try {
    return await upgrade.accept({
      maxMessageSize: Math.min(MAX_MESSAGE_SIZE, call.settings.maxBodySize),
      tenant: shareHolderOf(call.principal),
      protocol: 'realtime',
      headers: call.headers(),
    });
  } catch (thrown) {
    socket.terminate();
    throw GatewayError.from(thrown);
  }
}

function termsOf({ record, reservation }: Call, lease: Lease, name: string, headers: RequestHeaders): SessionTerms {
  return {
    // Every row of a session has the same client request id: the client's own, or else the id of the upgrade.
    headers: { ...headers, 'x-request-id': record.clientRequestId ?? record.id },
    model: { name, route: lease.route, target: lease.target },
    record,
    chargedTo: reservation.chargedTo,
    sharedCustomer: reservation.sharedCustomer,
  };
}
