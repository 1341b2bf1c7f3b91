import type { Provider } from '@nestjs/common';
import { makeCounterProvider, makeGaugeProvider } from '@willsoto/nestjs-prometheus';
import type { Counter, Gauge } from 'prom-client';
import { S3Export } from '@sluice/exports';
import { Tracing } from '@sluice/tracing';
import { outcomeCounter } from './outcome-counter';

/** Metrics that are read from the S3 export and the trace exporters when the gateway is scraped. */
export const EXPORT_METRICS: Provider[] = [
  makeGaugeProvider({
    name: 'sluice_s3_backlog_rows',
    aggregator: 'max',
    help: 'The rows of all replicas that wait in the database to be exported to S3.',
    inject: [S3Export],
    collect(this: Gauge, { backlogs }: S3Export) {
      this.set(backlogs.reduce((sum, { rows }) => sum + rows, 0));
    },
  }),
  makeGaugeProvider({
    name: 'sluice_s3_backlog_seconds',
    aggregator: 'max',
    help: 'How long the oldest of those rows has waited.',
    inject: [S3Export],
    collect(this: Gauge, { backlogs }: S3Export) {
      this.set(Math.max(0, ...backlogs.map(({ oldest }) => (Date.now() - oldest) / 1000)));
    },
  }),
  outcomeCounter(
    'sluice_s3_rows_total',
    'Rows that have left the queue for S3, by outcome.',
    S3Export,
    ({ rows }) => rows,
  ),
  outcomeCounter(
    'sluice_s3_uploads_total',
    'Attempts to upload an object to S3, by outcome.',
    S3Export,
    ({ uploads }) => uploads,
  ),
  makeCounterProvider({
    name: 'sluice_spans_total',
    help: 'Finished spans, by destination and outcome.',
    labelNames: ['destination', 'outcome'],
    inject: [Tracing],
    collect(this: Counter, { counts }: Tracing) {
      this.reset();
      for (const [destination, { spans }] of counts)
        for (const [outcome, count] of Object.entries(spans)) this.inc({ destination, outcome }, count);
    },
  }),
  makeCounterProvider({
    name: 'sluice_span_contents_dropped_total',
    help: 'Spans that were queued without their prompt and response, because too much content was waiting.',
    labelNames: ['destination'],
    inject: [Tracing],
    collect(this: Counter, { counts }: Tracing) {
      this.reset();
      for (const [destination, { contentDropped }] of counts) this.inc({ destination }, contentDropped);
    },
  }),
];
