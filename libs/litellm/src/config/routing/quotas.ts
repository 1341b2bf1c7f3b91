import { ConfigError, MAX_LIMIT } from '@sluice/config';
import type { Deployment } from '../model-list/deployment';
import type { LitellmFile } from '../input/read-file';
import { namesOf, unlessEmpty, type Mapping } from '../input/values';

/** LiteLLM allows this many concurrent requests for each 1,000 of a deployment's `tpm`. */
const PARALLEL_PER_THOUSAND_TPM = 6;

/** The caps that LiteLLM's router puts on each deployment. */
export class Quotas {
  /** True if `rpm` and `tpm` are per-minute limits, and not only weights. */
  readonly capsRates: boolean;
  /** True if a rate of 0 allows no requests. LiteLLM's latency and cost strategies treat 0 as no limit instead. */
  private readonly zeroBlocks: boolean;
  private readonly defaultMaxParallel: number | undefined;

  /** `strategy` is LiteLLM's name for the routing strategy. */
  constructor({ router, notices }: LitellmFile, strategy: string) {
    this.defaultMaxParallel = router.number('default_max_parallel_requests');
    const checks = namesOf(router.take('optional_pre_call_checks'));
    const checksBeforeCalls = router.flag('enable_pre_call_checks') ?? false;
    this.zeroBlocks = checksBeforeCalls || checks.includes('enforce_model_rate_limits') || strategy.startsWith('usage');
    this.capsRates = this.zeroBlocks || /^(?:latency|cost)/.test(strategy);
    if (checksBeforeCalls)
      notices.add(
        router.at('enable_pre_call_checks'),
        'it makes rpm and tpm caps. The provider decides whether a prompt fits, and its refusal can fall back',
      );
    for (const check of checks.filter((name) => name !== 'enforce_model_rate_limits')) {
      const isAffinity = /affinity|prompt_caching|responses_api/.test(check);
      const reason = isAffinity ? 'a conversation is always kept on its target' : 'Sluice has no such check';
      notices.notApplied(`${router.at('optional_pre_call_checks')}: ${check}`, reason);
    }
  }

  /** Returns a target's `quota`. Under every strategy, a rate also limits concurrent requests if nothing else does. */
  of({ name, shares: { rpm, tpm }, maxParallel }: Deployment): Mapping | undefined {
    if (this.zeroBlocks && (rpm === 0 || tpm === 0))
      throw new ConfigError([
        `${name}: an rpm or tpm of 0 would let no request through. Raise it, or remove the deployment.`,
      ]);
    const fromTokens =
      tpm === undefined ? undefined : Math.max(Math.floor((tpm / 1000) * PARALLEL_PER_THOUSAND_TPM), 1);
    return unlessEmpty({
      ...(this.capsRates && { rpm: whole(rpm), tpm: whole(tpm) }),
      max_concurrent: whole(maxParallel ?? rpm ?? fromTokens ?? this.defaultMaxParallel),
    });
  }
}

function whole(value: number | undefined): number | undefined {
  return value ? Math.min(Math.ceil(value), MAX_LIMIT) : undefined;
}
