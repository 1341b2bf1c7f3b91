import { Injectable, type Provider } from '@nestjs/common';
import { InjectMetric, makeCounterProvider, makeGaugeProvider } from '@willsoto/nestjs-prometheus';
import { Counter, Gauge, register } from 'prom-client';
import { Configuration } from '@sluice/catalog';
import { OpenRequests } from '@sluice/http-server';
import { Capacity, Quotas } from '@sluice/limits';
import { LogOutput } from '@sluice/logging';
import { Router, type BreakerState } from '@sluice/routing';
import { Database, Valkey } from '@sluice/storage';

const BREAKER_VALUES: Readonly<Record<BreakerState, number>> = { closed: 0, 'half-open': 1, open: 2 };

const RELOADS = 'sluice_config_reloads_total';
const LAST_RELOAD = 'sluice_config_last_reload_successful';

/** prom-client's gauges that are named like counters, which `promtool` rejects. */
const MISNAMED = ['nodejs_active_handles_total', 'nodejs_active_requests_total', 'nodejs_active_resources_total'];

function capacityGauge(name: string, help: string, read: (capacity: Capacity) => number): Provider {
  return makeGaugeProvider({
    name,
    help,
    inject: [Capacity],
    collect(this: Gauge, capacity: Capacity) {
      this.set(read(capacity));
    },
  });
}

/** Metrics that are read from the gateway's state when it is scraped. */
export const STATE_METRICS: Provider[] = [
  capacityGauge('sluice_requests_in_flight', 'Inference requests under way.', ({ inFlight }) => inFlight),
  capacityGauge('sluice_open_streams', 'Streamed requests under way.', ({ openStreams }) => openStreams),
  capacityGauge('sluice_buffered_bytes', 'Bodies held in memory.', ({ bufferedBytes }) => bufferedBytes),
  makeGaugeProvider({
    name: 'sluice_open_websockets',
    help: "Clients' WebSockets that are open, whether busy or idle.",
    inject: [OpenRequests],
    collect(this: Gauge, { webSockets }: OpenRequests) {
      this.set(webSockets);
    },
  }),
  makeGaugeProvider({
    name: 'sluice_queued_requests',
    help: "Requests that are waiting for room under a provider's quota.",
    inject: [Quotas],
    collect(this: Gauge, quotas: Quotas) {
      this.set(quotas.queued);
    },
  }),
  makeGaugeProvider({
    name: 'sluice_store_up',
    aggregator: 'min',
    help: '1 while a store is responding. Each store in use has a series.',
    labelNames: ['store'],
    inject: [Valkey, Database],
    collect(this: Gauge, valkey: Valkey, database: Database) {
      this.set({ store: database.kind }, Number(database.isUp));
      if (valkey.client !== undefined) this.set({ store: 'valkey' }, Number(valkey.isUp));
    },
  }),
  makeGaugeProvider({
    name: 'sluice_breaker_state',
    aggregator: 'max',
    help: '0 closed, 1 half-open, 2 open.',
    labelNames: ['provider', 'target'],
    inject: [Router],
    collect(this: Gauge, router: Router) {
      this.reset();
      for (const { provider, target, breaker } of router.targets())
        this.set({ provider, target }, BREAKER_VALUES[breaker]);
    },
  }),
  makeGaugeProvider({
    name: 'sluice_stored_entries_invalid',
    aggregator: 'max',
    help: 'Stored providers and models that this replica cannot fully serve.',
    inject: [Configuration],
    collect(this: Gauge, configuration: Configuration) {
      this.set(configuration.problemCount);
    },
  }),
  makeCounterProvider({
    name: 'sluice_log_lines_dropped_total',
    help: 'Log lines lost because standard output was not being read.',
    inject: [LogOutput],
    collect(this: Counter, output: LogOutput) {
      this.reset();
      this.inc(output.droppedLines);
    },
  }),
  makeCounterProvider({ name: RELOADS, help: 'Reloads of the config, by outcome.', labelNames: ['outcome'] }),
  makeGaugeProvider({
    name: LAST_RELOAD,
    aggregator: 'min',
    help: '0 while the config in use is older than a file that was refused.',
  }),
];

@Injectable()
export class StateMetrics {
  constructor(
    configuration: Configuration,
    @InjectMetric(RELOADS) reloads: Counter,
    @InjectMetric(LAST_RELOAD) lastReload: Gauge,
  ) {
    for (const name of MISNAMED) register.removeSingleMetric(name);
    for (const outcome of ['ok', 'error']) reloads.inc({ outcome }, 0);
    lastReload.set(1);
    configuration.reloads.subscribe((outcome) => {
      reloads.inc({ outcome });
      lastReload.set(outcome === 'ok' ? 1 : 0);
    });
  }
}
