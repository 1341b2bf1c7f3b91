import { Injectable } from '@nestjs/common';
import { RequestRecords, type AttemptRecord, type Endpoint, type Outcome, type RequestRecord } from '@sluice/core';
import { LazyMap, counter, histogram, seriesCache } from './plain-metrics';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600];
const OVERHEAD_SECONDS = [0.000025, 0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5];

/** Turns records into metrics. Every label comes from the config or a fixed set, never from a client. */
@Injectable()
export class RequestMetrics {
  private readonly requests = counter('sluice_requests_total', 'Requests that have ended.');
  private readonly streams = counter('sluice_streams_total', 'Streams that have ended, by outcome.');
  private readonly attempts = counter('sluice_attempts_total', 'Calls to providers.');
  private readonly repairs = counter('sluice_repairs_total', 'Retries with a repair after a refusal, by outcome.');
  private readonly tokens = counter('sluice_tokens_total', 'Tokens used. The types do not overlap.');
  private readonly cost = counter('sluice_cost_usd_total', 'Dollars spent on targets that have a price.');
  private readonly duration = histogram(
    'sluice_request_duration_seconds',
    'From the headers to the last byte.',
    SECONDS,
  );
  private readonly firstToken = histogram(
    'sluice_time_to_first_token_seconds',
    "To a stream's first content.",
    SECONDS,
  );
  private readonly overhead = histogram(
    'sluice_overhead_seconds',
    "The gateway's own part of a request.",
    OVERHEAD_SECONDS,
  );

  private readonly byEndpoint = seriesCache((endpoint: Endpoint) => ({
    overhead: lazily(() => this.overhead.with({ endpoint })),
    byModel: new LazyMap(
      (model: string) =>
        new LazyMap((provider: string) => ({
          requests: new LazyMap(
            (outcome: Outcome) =>
              new LazyMap((status: number) =>
                this.requests.with({ endpoint, model, provider, status: `${status}`, outcome }),
              ),
          ),
          streams: new LazyMap((outcome: Outcome) => this.streams.with({ model, provider, outcome })),
          byTarget: new LazyMap((target: string) => ({
            duration: this.duration.with({ endpoint, model, provider, target }),
            firstToken: lazily(() => this.firstToken.with({ model, provider, target })),
          })),
        })),
    ),
  }));

  private readonly byTarget = seriesCache(
    (provider: string) =>
      new LazyMap(
        (target: string) => new LazyMap((outcome: string) => this.attempts.with({ provider, target, outcome })),
      ),
  );

  private readonly repairsByTarget = seriesCache(
    (provider: string) =>
      new LazyMap(
        (target: string) =>
          new LazyMap(
            (repair: string) =>
              new LazyMap((outcome: string) => this.repairs.with({ provider, target, repair, outcome })),
          ),
      ),
  );

  private readonly usageByModel = seriesCache(
    (model: string) =>
      new LazyMap((provider: string) => ({
        input: this.tokens.with({ model, provider, type: 'input' }),
        cacheRead: this.tokens.with({ model, provider, type: 'cache_read' }),
        cacheWrite: this.tokens.with({ model, provider, type: 'cache_write' }),
        output: this.tokens.with({ model, provider, type: 'output' }),
        reasoning: this.tokens.with({ model, provider, type: 'reasoning' }),
        cost: new LazyMap((target: string) => this.cost.with({ model, provider, target })),
      })),
  );

  constructor(records: RequestRecords) {
    records.observe((record) => this.observe(record));
  }

  private observe(record: RequestRecord): void {
    const { attempts, outcome, configuredModel: model = '' } = record;
    const endpoint = this.byEndpoint.get(record.endpoint);
    const last = attempts.at(-1);
    const series = endpoint.byModel.get(model).get(last?.provider ?? '');
    const latency = series.byTarget.get(last?.target ?? '');
    series.requests.get(outcome).get(record.status).value++;
    latency.duration.observe(record.durationMs / 1000);
    if (record.stream) series.streams.get(outcome).value++;
    if (record.firstTokenMs !== undefined) latency.firstToken().observe(record.firstTokenMs / 1000);
    if (record.overheadMs !== undefined) endpoint.overhead().observe(record.overheadMs / 1000);
    for (const attempt of attempts) this.observeAttempt(model, attempt);
  }

  private observeAttempt(
    model: string,
    { provider, target, outcome, repairs, usage, partialCost, cost = partialCost }: AttemptRecord,
  ): void {
    this.byTarget.get(provider).get(target).get(outcome).value++;
    const repair = repairs?.at(-1);
    if (repair !== undefined) this.repairsByTarget.get(provider).get(target).get(repair).get(outcome).value++;
    if (usage === undefined) return;
    const spent = this.usageByModel.get(model).get(provider);
    spent.input.value += usage.input;
    spent.cacheRead.value += usage.cacheRead;
    spent.cacheWrite.value += usage.cacheWrite;
    spent.output.value += usage.output;
    spent.reasoning.value += usage.reasoning;
    if (cost !== undefined) spent.cost.get(target).value += cost / 1e9;
  }
}

/** Creates a series on first use, for series that would otherwise stay at zero for most label sets. */
function lazily<T>(create: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= create());
}
