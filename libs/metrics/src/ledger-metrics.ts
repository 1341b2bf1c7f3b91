import type { Provider } from '@nestjs/common';
import { makeCounterProvider, makeGaugeProvider } from '@willsoto/nestjs-prometheus';
import type { Counter, Gauge } from 'prom-client';
import { ConfigStore } from '@sluice/config';
import { Outbox } from '@sluice/exports';
import { Ledger } from '@sluice/ledger';
import { outcomeCounter } from './outcome-counter';

/** Metrics that are read from the ledger when the gateway is scraped. */
export const LEDGER_METRICS: Provider[] = [
  makeGaugeProvider({
    name: 'sluice_ledger_backlog_bytes',
    aggregator: 'max',
    help: 'The size of the requests that the database does not have yet, in the journal or in memory.',
    inject: [Ledger],
    collect(this: Gauge, ledger: Ledger) {
      this.set(ledger.state.backlogBytes);
    },
  }),
  makeGaugeProvider({
    name: 'sluice_ledger_backlog_limit_bytes',
    aggregator: 'max',
    help: 'The size of the journal at which requests are refused.',
    inject: [ConfigStore],
    collect(this: Gauge, config: ConfigStore) {
      this.set(config.current.settings.maxJournalSize);
    },
  }),
  makeGaugeProvider({
    name: 'sluice_ledger_backlog_seconds',
    aggregator: 'max',
    help: 'The age of the oldest request that the database does not have yet.',
    inject: [Ledger],
    collect(this: Gauge, ledger: Ledger) {
      this.set(ledger.state.backlogSeconds);
    },
  }),
  outcomeCounter('sluice_ledger_rows_total', 'Lines that have left the journal, by outcome.', Ledger, ({ state }) => ({
    stored: state.stored,
    set_aside: state.setAside,
  })),
  makeCounterProvider({
    name: 'sluice_webhook_deliveries_total',
    help: 'Webhook delivery attempts, by outcome.',
    labelNames: ['webhook', 'outcome'],
    inject: [Outbox],
    collect(this: Counter, outbox: Outbox) {
      this.reset();
      for (const [webhook, counts] of Object.entries(outbox.outcomes))
        for (const [outcome, count] of Object.entries(counts)) this.inc({ webhook, outcome }, count);
    },
  }),
];
