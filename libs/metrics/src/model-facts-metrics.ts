import { Injectable, type Provider } from '@nestjs/common';
import type { UpdateOutcome } from '@sluice/model-updates';
import { outcomeCounter } from './outcome-counter';

/** Counts the reads of the overlay of model facts. */
@Injectable()
export class ModelFactsOutcomes {
  readonly counts: Record<UpdateOutcome, number> = { applied: 0, partial: 0, unchanged: 0, refused: 0, unavailable: 0 };
}

export const MODEL_FACTS_METRICS: Provider[] = [
  ModelFactsOutcomes,
  outcomeCounter(
    'sluice_model_facts_updates_total',
    'Reads of the overlay of model facts, by outcome.',
    ModelFactsOutcomes,
    ({ counts }) => counts,
  ),
];
