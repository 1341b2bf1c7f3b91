import type { Provider } from '@nestjs/common';
import { makeCounterProvider } from '@willsoto/nestjs-prometheus';
import type { Counter } from 'prom-client';
import { ModelUpdates } from '@sluice/model-updates';

export const MODEL_FACTS_METRICS: Provider[] = [
  makeCounterProvider({
    name: 'sluice_model_facts_updates_total',
    help: 'Reads of the overlay of model facts, by outcome.',
    labelNames: ['outcome'],
    inject: [ModelUpdates],
    collect(this: Counter, { outcomes }: ModelUpdates) {
      this.reset();
      for (const [outcome, count] of Object.entries(outcomes)) this.inc({ outcome }, count);
    },
  }),
];
