import { Injectable, type Provider } from '@nestjs/common';
import { makeCounterProvider } from '@willsoto/nestjs-prometheus';
import type { Counter } from 'prom-client';
import type { UpdateOutcome } from '@sluice/model-updates';

/** Counts the reads of the overlay of model facts. */
@Injectable()
export class ModelFactsOutcomes {
  readonly counts: Record<UpdateOutcome, number> = { applied: 0, partial: 0, unchanged: 0, refused: 0, unavailable: 0 };
}

export const MODEL_FACTS_METRICS: Provider[] = [
  ModelFactsOutcomes,
  makeCounterProvider({
    name: 'sluice_model_facts_updates_total',
    help: 'Reads of the overlay of model facts, by outcome.',
    labelNames: ['outcome'],
    inject: [ModelFactsOutcomes],
    collect(this: Counter, { counts }: ModelFactsOutcomes) {
      this.reset();
      for (const [outcome, count] of Object.entries(counts)) this.inc({ outcome }, count);
    },
  }),
];
