import { Settings } from '@sluice/config';
import {
  GatewayError,
  RequestRecord,
  costOf,
  estimatedUsage,
  type NanoUsd,
  type Price,
  type RequestHead,
  type SkippedTarget,
} from '@sluice/core';
import type { Affinity, RequestScope, Target } from '@sluice/routing';
import type { CallDemand } from './call-demand';
import { Cancellation } from './cancellation';
import { conversationKey } from './conversation-key';
import { Deadlines } from './deadlines';

/** The response length that is assumed when targets' prices are compared. */
const USUAL_OUTPUT_TOKENS = 1000;

/** The parts of a call that routing reads. */
interface RoutedCall {
  readonly request: RequestHead;
  readonly settings: Readonly<Settings>;
  readonly record: RequestRecord;
  readonly deadlines: Deadlines;
  readonly cancellation: Cancellation;
  readonly response: { readonly isCommitted: boolean };
  readonly demand: CallDemand;
  readonly isUnmetered: boolean;
  priceAt(target: Target): Price | undefined;
}

/** A call as the attempt loop sees it, with the state that ties the call to a provider or a target. */
export class RoutingScope implements RequestScope {
  /** The provider that stores the files or the response that the request refers to. No other provider is tried. */
  pinnedProvider: string | undefined = undefined;
  /** The id of the target that produced the conversation's reasoning or state, which is tried first. */
  issuer: string | undefined = undefined;
  /** The conversation id in the request's body. A header takes precedence over it. */
  conversationKey: string | undefined = undefined;

  constructor(private readonly call: RoutedCall) {}

  get settings(): Readonly<Settings> {
    return this.call.settings;
  }

  get stream(): boolean {
    return this.call.record.stream;
  }

  get isUnmetered(): boolean {
    return this.call.isUnmetered;
  }

  get affinity(): Affinity {
    return { key: conversationKey(this.call.request.headers, this.conversationKey), issuer: this.issuer };
  }

  get committed(): boolean {
    return this.call.response.isCommitted;
  }

  get aborted(): GatewayError | undefined {
    return this.call.cancellation.reason;
  }

  get deadline(): number {
    return this.call.deadlines.current;
  }

  expectedCost(target: Target): NanoUsd | undefined {
    const { inputTokens, outputCap = Infinity } = this.call.demand;
    return costOf(estimatedUsage(inputTokens, Math.min(outputCap, USUAL_OUTPUT_TOKENS)), this.call.priceAt(target));
  }

  wait(ms: number): Promise<void> {
    return this.call.deadlines.excludeFromOverhead(this.call.cancellation.sleep(ms));
  }

  skipped({ config, model }: Target, reason: SkippedTarget['reason'], detail?: string): void {
    this.call.record.noteSkipped({ provider: config.provider.name, model, reason, detail });
  }
}
