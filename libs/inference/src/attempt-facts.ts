import type { IncomingHttpHeaders } from 'node:http';
import { GatewayError, type MadeObject } from '@sluice/core';
import type { AttemptContext, ErrorReport, Memory } from '@sluice/dialects';
import type { ConversationMemory } from '@sluice/memory';
import type { ErrorShape, Provider } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import type { Exchange } from './exchange';
import { dearestPrice, mostCost, mostUsage, priceFactor } from './most-cost';
import type { JobFacts } from './objects/facts';
import { toIssuer } from './state-pins';

/** What the codecs are told of one attempt. */
export class AttemptFacts implements AttemptContext {
  /** The shape of the provider's errors, if the client reads the same. */
  sharedShape: ErrorShape | undefined = undefined;
  /** The call is to a route that not every provider has. */
  isSideRoute = false;

  constructor(
    private readonly exchange: Exchange,
    private readonly lease: Lease,
    readonly provider: Provider,
    private readonly conversations: ConversationMemory,
  ) {}

  get request(): AttemptContext['request'] {
    return this.exchange.record;
  }

  get clientHeaders(): IncomingHttpHeaders {
    return this.exchange.incoming.headers;
  }

  get maxResponseSize(): number {
    return this.exchange.settings.maxResponseSize;
  }

  get memory(): Memory {
    return this.conversations.of(this.exchange.caller.tenant);
  }

  get filterFallsBack(): boolean {
    return this.lease.filterFallsBack;
  }

  blame(report: ErrorReport | undefined, status = 200, retryAfterMs?: number): GatewayError {
    const error = this.provider.blame({
      status,
      report,
      retryAfterMs: retryAfterMs ?? report?.retryAfterMs,
      sharedShape: this.sharedShape,
    });
    return this.isSideRoute && error.kind === 'misconfigured' ? this.notOffered(error) : error;
  }

  made(kind: MadeObject['kind'], id: string, facts?: object): void {
    const { exchange } = this;
    const made = { kind, id, provider: this.provider.name, facts };
    exchange.record.note({
      object: exchange.isJob
        ? { ...made, held: mostCost(exchange, this.lease.target) ?? 0, facts: this.jobFacts() }
        : made,
    });
  }

  issued(key: string): void {
    this.conversations.noteIssuer(this.exchange.caller.tenant, key, toIssuer(this.lease.target));
  }

  /** A route that a provider lacks, or keeps from our account, must not take its model from everyone else. */
  private notOffered(error: GatewayError): GatewayError {
    if (error.code !== 'provider_route_not_found')
      return new GatewayError({ ...error, message: error.message, inconclusive: true });
    const message = `The provider "${this.provider.name}" does not offer this route.`;
    return new GatewayError({ kind: 'not_found', status: 404, code: 'route_not_offered', message });
  }

  private jobFacts(): JobFacts {
    const { exchange } = this;
    const { target } = this.lease;
    const { configuredModel, endUser, tags } = exchange.record;
    const usage = mostUsage(exchange);
    const price = dearestPrice(exchange, target, usage);
    const estimate = { price, factor: priceFactor(exchange, price), usage, times: exchange.expected?.times ?? 1 };
    return {
      configured_model: configuredModel,
      target: target.config.model,
      model: target.model,
      end_user: endUser,
      tags,
      ...estimate,
    };
  }
}
