import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { GatewayError, RequestRecords } from '@sluice/core';
import { Capacity } from '@sluice/limits';
import { endOfTurn } from '@sluice/streaming';
import { Ledger, Prices } from '@sluice/usage';
import { Adapters } from './adapters';
import { Admitter } from './admitter';
import { EarlyLimits } from './early-limits';
import { Exchange, type Ending } from './exchange';
import { OpenExchanges } from './open-exchanges';
import { shareHolderOf } from './share-holder';
import type { Operation } from './work';

/** Begins and ends exchanges. */
@Injectable()
export class Exchanges {
  constructor(
    private readonly config: ConfigStore,
    private readonly capacity: Capacity,
    private readonly earlyLimits: EarlyLimits,
    private readonly admitter: Admitter,
    private readonly prices: Prices,
    private readonly records: RequestRecords,
    private readonly ledger: Ledger,
    private readonly underWay: OpenExchanges,
    private readonly adapters: Adapters,
  ) {}

  /** With no `response`, it is a call of the gateway's own. */
  open(
    { endpoint, dialect }: Pick<Operation, 'endpoint' | 'dialect'>,
    incoming: IncomingMessage,
    response: ServerResponse | undefined,
  ): Exchange {
    const exchange = new Exchange(
      endpoint,
      dialect,
      incoming,
      response,
      this.config.current.settings,
      this.underWay,
      this.prices,
    );
    exchange.adapter = this.adapters.current;
    return exchange;
  }

  /** Throws if the caller is blocked or has left, or the gateway is full. `parent` is the request that an own call serves. */
  identify(exchange: Exchange, caller: Principal, parent?: Exchange): void {
    exchange.identify(caller);
    exchange.claim = parent?.claim.forOwnCall() ?? this.capacity.claim(shareHolderOf(caller));
  }

  /** Settles it, records it, and only then sends its last bytes. Call it once. It never rejects. */
  async close(exchange: Exchange, given: Ending): Promise<void> {
    const adapter = this.adapters.current;
    const ending = adapter && given instanceof GatewayError ? adapter.restate(given, exchange.dialect) : given;
    if (given instanceof GatewayError) this.earlyLimits.noteRefusal(exchange, given);
    await (this.admitter.settle(exchange) ?? endOfTurn());
    this.records.emit(exchange.settle(ending));
    adapter?.settled(exchange);
    // The others that end in this turn get as far as this first, so that one write journals them all.
    await Promise.resolve();
    this.ledger.commit();
    exchange.finish(ending);
  }
}
