import type { ConfigOptions, Workers } from '@sluice/config';
import type { MetricFamily } from '@sluice/metrics';
import type { SharedSettings } from './shared-settings';

/** What a worker process is started with, as JSON in its one argument. */
export interface WorkerLaunch {
  readonly flags: ConfigOptions['flags'];
  readonly version: string;
  readonly workers: Workers;
  /** The first worker's settings. Absent for the first worker itself, which prints the warnings and the banner. */
  readonly shared: SharedSettings | undefined;
}

export type ToWorker =
  /** Listen on the configured port, or on `port` if it is given. */
  | { readonly type: 'listen'; readonly port: number | undefined }
  /** Every worker is listening for the first time. */
  | { readonly type: 'started' }
  | { readonly type: 'reload' }
  /** The whole gateway is shutting down. */
  | { readonly type: 'stop' }
  /** Finish the open requests and exit, while the other workers go on serving. */
  | { readonly type: 'retire' }
  /** Skip the rest of the waiting in a shutdown. */
  | { readonly type: 'hurry' }
  /** Send `metrics`. */
  | { readonly type: 'collect' }
  /** The response to `scrape`. */
  | { readonly type: 'page'; readonly id: number; readonly metrics: readonly MetricFamily[] };

export type ToPrimary =
  /** The worker has opened its stores, and now waits for `listen` or `stop`. */
  | { readonly type: 'loaded'; readonly prettyLog: boolean; readonly shared: SharedSettings }
  /** The worker cannot start, and is about to exit. */
  | { readonly type: 'failed'; readonly problems: readonly string[]; readonly warnings: readonly string[] }
  /** Sent every second, to show that the event loop is running. */
  | { readonly type: 'alive' }
  /** The worker got SIGTERM or SIGINT, either alone or with its whole process group. */
  | { readonly type: 'signalled' }
  | { readonly type: 'metrics'; readonly metrics: readonly MetricFamily[] }
  /** Asks for the metrics of all the workers together. */
  | { readonly type: 'scrape'; readonly id: number };
