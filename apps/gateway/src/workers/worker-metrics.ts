import type { MetricFamily } from '@sluice/metrics';
import { CombinedMetrics } from './combined-metrics';
import type { WorkerProcess } from './worker-process';

/** A scrape waits this long for a worker, and then uses that worker's previous report. */
const COLLECT_TIMEOUT_MS = 3000;

/** Collects the workers' metrics in the primary, for each scrape. */
export class WorkerMetrics {
  private readonly combined = new CombinedMetrics<WorkerProcess>();
  /** For each worker, the scrapes that await its reports, in the order in which it will send them. */
  private readonly waiting = new Map<WorkerProcess, (() => void)[]>();

  add(worker: WorkerProcess): void {
    this.waiting.set(worker, []);
  }

  remove(worker: WorkerProcess): void {
    for (const resolve of this.waiting.get(worker) ?? []) resolve();
    this.waiting.delete(worker);
    this.combined.remove(worker);
  }

  receive(worker: WorkerProcess, metrics: readonly MetricFamily[]): void {
    this.combined.update(worker, metrics);
    this.waiting.get(worker)?.shift()?.();
  }

  async collect(): Promise<MetricFamily[]> {
    const reports = [...this.waiting].map(([worker, scrapes]) => {
      worker.send({ type: 'collect' });
      return new Promise<void>((resolve) => scrapes.push(resolve));
    });
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      Promise.all(reports),
      new Promise((resolve) => (timer = setTimeout(resolve, COLLECT_TIMEOUT_MS))),
    ]);
    clearTimeout(timer);
    return this.combined.page();
  }
}
