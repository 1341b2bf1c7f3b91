import type { Provider, Type } from '@nestjs/common';
import { makeCounterProvider } from '@willsoto/nestjs-prometheus';
import type { Counter } from 'prom-client';

/** Returns a counter with the label `outcome`, whose values are read from `source` at each scrape. */
export function outcomeCounter<Source>(
  name: string,
  help: string,
  source: Type<Source>,
  read: (source: Source) => Readonly<Record<string, number>>,
): Provider {
  return makeCounterProvider({
    name,
    help,
    labelNames: ['outcome'],
    inject: [source],
    collect(this: Counter, instance: Source) {
      this.reset();
      for (const [outcome, count] of Object.entries(read(instance))) this.inc({ outcome }, count);
    },
  });
}
