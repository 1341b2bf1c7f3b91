import type { IncomingHttpHeaders } from 'node:http';
import { GatewayError, type MadeObject, type NanoUsd } from '@sluice/core';
import type { AttemptContext, ErrorReport, Memory } from '@sluice/dialects';
import type { ConversationMemory } from '@sluice/memory';
import type { ErrorShape, Provider } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import type { Exchange } from './exchange';
import { highestPrice, likelyUsage, mostCost, priceFactor } from './most-cost';
import type { JobFacts } from './objects/facts';
import { toIssuer } from './state-pins';

/** What the codecs are told of one attempt. */
export class AttemptFacts implements AttemptContext {
  /** The shape of the provider's errors, if the client reads the same. */
  sharedShape: ErrorShape | undefined = undefined;
  /** The call is to a route that not every provider has. */
  isSideRoute = false;
  /** The provider has said that the call failed, with an error status or an error inside a 200. */
  wasRefused = false;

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
    this.wasRefused = true;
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
        ? { ...made, held: this.held(), heldTokens: exchange.admission?.jobTokens, facts: this.jobFacts() }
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

  /** A caller with no budget has reserved nothing, but may be given one before the job is billed. */
  private held(): NanoUsd {
    const { exchange } = this;
    const { target } = this.lease;
    return (
      exchange.reservation?.cost ?? mostCost(exchange, target, likelyUsage(exchange, target), exchange.serviceTier) ?? 0
    );
  }

  private jobFacts(): JobFacts {
    const { exchange } = this;
    const { target } = this.lease;
    const { configuredModel, endUser, tags } = exchange.record;
    const usage = likelyUsage(exchange, target);
    const price = highestPrice(exchange, target, usage, exchange.serviceTier);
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
