import {
  GatewayError,
  accountsOf,
  attemptHoldersOf,
  type ByteList,
  type CreatedObject,
  type NanoUsd,
  type ProviderMessage,
  type RequestHeaders,
} from '@sluice/core';
import type { AttemptContext, ErrorReport, TenantMemory } from '@sluice/dialects';
import type { ConversationMemory } from '@sluice/memory';
import type { JobFacts } from '@sluice/provider-objects';
import { destinationOf, providerMessage, type ErrorShape, type Provider } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import { highestPrice, likelyUsage, maxCost, priceFactor } from '../admission/max-cost';
import type { Call } from '../call/call';
import { toIssuer } from './state-pins';

/** Gives a dialect's codecs what they need from the attempt that they serve. */
export class CodecContext implements AttemptContext {
  /** True if the attempt calls a route that not every provider has. */
  isOptionalRoute = false;
  /** True once the provider has reported a failure, with an error status or an error inside a 200. */
  wasRefused = false;
  /** The provider's description of that failure, if it could be read. */
  report: ErrorReport | undefined = undefined;

  constructor(
    private readonly call: Call,
    private readonly lease: Lease,
    readonly provider: Provider,
    private readonly conversations: ConversationMemory,
  ) {}

  get request(): AttemptContext['request'] {
    return this.call.record;
  }

  get clientHeaders(): RequestHeaders {
    return this.call.request.headers;
  }

  get maxResponseSize(): number {
    return this.call.settings.maxResponseSize;
  }

  get memory(): TenantMemory {
    return this.conversations.of(this.call.principal.ownerId);
  }

  get filterFallsBack(): boolean {
    return this.lease.filterFallsBack;
  }

  classifyError(report: ErrorReport | undefined, status = 200, retryAfterMs?: number): GatewayError {
    this.wasRefused = true;
    this.report = report;
    const error = this.provider.classifyFailure({
      status,
      report,
      retryAfterMs: retryAfterMs ?? report?.retryAfterMs,
      sharedShape: this.sharedErrorShape(),
    });
    return this.isOptionalRoute && error.kind === 'misconfigured' ? this.notOffered(error) : error;
  }

  /** Returns what the provider said of the failure that ended the attempt, if it said anything. */
  messageFor({ kind }: GatewayError, body: ByteList | undefined, status = 200): ProviderMessage | undefined {
    const { model } = this.lease.target;
    return this.report && providerMessage(this.provider, this.report.message, kind, status, { model, body });
  }

  made(kind: CreatedObject['kind'], id: string, facts?: object): void {
    const { call } = this;
    const created = { kind, id, provider: this.provider.name, facts };
    call.record.note({
      object: call.demand.isJob
        ? {
            ...created,
            held: this.held(),
            holders: this.holders(),
            heldTokens: call.reservation.admission?.jobTokens,
            facts: this.jobFacts(),
          }
        : created,
    });
  }

  issued(key: string): void {
    this.conversations.noteIssuer(this.call.principal.ownerId, key, toIssuer(this.lease.target));
  }

  /** Returns the shape of the provider's errors if the client reads the same shape, so that one can be relayed as it is. */
  private sharedErrorShape(): ErrorShape | undefined {
    const { dialect, record } = this.call;
    const destination = destinationOf(this.lease.target);
    if (record.endpoint === 'raw') return destination.platform === 'anthropic' ? 'anthropic' : 'openai';
    return dialect.sharesErrorShape(destination) ? dialect.errorShape : undefined;
  }

  /** A provider that lacks this route, or denies it to our account, must not have its model put in cooldown. */
  private notOffered(error: GatewayError): GatewayError {
    if (error.code !== 'provider_route_not_found')
      return new GatewayError({ ...error, message: error.message, inconclusive: true });
    const message = `The provider "${this.provider.name}" does not offer this route.`;
    return new GatewayError({ kind: 'not_found', status: 404, code: 'route_not_offered', message });
  }

  /**
   * Returns the budget amount that a job holds until it is billed. A principal with no budget now may be given one by
   * then.
   */
  private held(): NanoUsd {
    const { call } = this;
    const { target } = this.lease;
    return (
      call.reservation.attempt?.cost ?? maxCost(call, target, likelyUsage(call, target), call.demand.serviceTier) ?? 0
    );
  }

  private holders(): string[] {
    const { principal, record, reservation } = this.call;
    return [
      ...accountsOf(principal.payer, record.endUser, record.tags),
      ...attemptHoldersOf(this.provider.name, this.lease.target.model, reservation.chargedTo),
    ];
  }

  private jobFacts(): JobFacts {
    const { call } = this;
    const { target } = this.lease;
    const { configuredModel, endUser, tags } = call.record;
    const usage = likelyUsage(call, target);
    const price = highestPrice(call, target, usage, call.demand.serviceTier);
    const estimate = { price, factor: priceFactor(call, price), usage, times: call.demand.expected?.times ?? 1 };
    return {
      configured_model: configuredModel,
      target: target.config.model,
      model: target.model,
      end_user: endUser,
      tags,
      charged_to: call.reservation.chargedTo,
      ...estimate,
    };
  }
}
