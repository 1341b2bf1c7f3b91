import { Injectable, type Provider } from '@nestjs/common';
import { makeCounterProvider } from '@willsoto/nestjs-prometheus';
import type { Counter } from 'prom-client';
import { ResponseCache } from '@sluice/cache';
import { RequestRecords, type RequestDetails } from '@sluice/core';
import { ContentLog } from '@sluice/ledger';
import { outcomeCounter } from './outcome-counter';
import { LazyMap, counter, seriesCache } from './plain-metrics';

/** Metrics for the response cache and guardrails. */
@Injectable()
export class StageMetrics {
  private readonly lookups = counter('sluice_cache_requests_total', 'Requests for models that are cached, by result.');
  private readonly saved = counter(
    'sluice_cache_saved_usd_total',
    'The original cost of the responses that were served from the cache.',
  );
  private readonly guardrails = counter(
    'sluice_guardrail_results_total',
    'Requests in which a guardrail found or did something.',
  );

  private readonly byModel = seriesCache((model: string) => ({
    results: new LazyMap((result: string) => this.lookups.with({ model, result })),
    saved: this.saved.with({ model }),
  }));

  private readonly byGuardrail = seriesCache(
    (guardrail: string) =>
      new LazyMap((on: string) => new LazyMap((outcome: string) => this.guardrails.with({ guardrail, on, outcome }))),
  );

  constructor(records: RequestRecords) {
    records.observe(({ details, configuredModel }) => details && this.observe(details, configuredModel ?? ''));
  }

  private observe({ cache, cache_similarity, saved_usd, guardrails = [] }: RequestDetails, model: string): void {
    for (const { name, on, outcome } of guardrails) this.byGuardrail.get(name).get(on).get(outcome).value++;
    if (cache === undefined) return;
    const series = this.byModel.get(model);
    series.results.get(cache_similarity === undefined ? cache : 'semantic_hit').value++;
    series.saved.value += saved_usd ?? 0;
  }
}

export const STAGE_METRICS: Provider[] = [
  makeCounterProvider({
    name: 'sluice_cache_faults_total',
    help: 'Cache operations that failed. Each was treated as a miss.',
    inject: [ResponseCache],
    collect(this: Counter, { faults }: ResponseCache) {
      this.reset();
      this.inc(faults);
    },
  }),
  outcomeCounter(
    'sluice_contents_total',
    'Prompts and responses that were to be logged, by outcome.',
    ContentLog,
    ({ outcomes }) => outcomes,
  ),
];
