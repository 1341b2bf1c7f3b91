import { Injectable } from '@nestjs/common';
import { totalInput, type Endpoint, type RequestRecord } from '@sluice/core';
import type { Call } from '@sluice/inference';
import { LazyMap, counter, histogram, seriesCache } from '@sluice/metrics';
import { OwnerLabels } from './owner-labels';

const SECONDS = [0.005, 0.025, 0.05, 0.1, 0.5, 1, 1.5, 2, 3, 5, 10, 15, 20, 30, 60, 120, 180, 300];

/** Any number of keys and teams can be created through the API, so only this many get series of their own. */
const MAX_KEYS = 1000;
const MAX_TEAMS = 200;
const OTHERS = 'other';

const ROUTES: Partial<Record<Endpoint, string>> = { chat: '/v1/chat/completions' };

const EXCEPTIONS: Readonly<Record<number, string>> = {
  400: 'BadRequestError',
  401: 'AuthenticationError',
  403: 'PermissionDeniedError',
  404: 'NotFoundError',
  429: 'RateLimitError',
  503: 'ServiceUnavailableError',
  504: 'Timeout',
};

type Labels = Readonly<Record<string, string>>;

/**
 * Records the series that LiteLLM dashboards read. Counter names end in `_total`, because LiteLLM's Python client adds
 * that suffix.
 */
@Injectable()
export class LitellmMetrics {
  private readonly requests = counter('litellm_proxy_total_requests_metric_total', 'Inference requests.');
  private readonly failures = counter('litellm_proxy_failed_requests_metric_total', 'Inference requests that failed.');
  private readonly spend = counter('litellm_spend_metric_total', 'Dollars spent.');
  private readonly input = counter('litellm_input_tokens_metric_total', 'Input tokens, cached ones included.');
  private readonly output = counter('litellm_output_tokens_metric_total', 'Output tokens, reasoning included.');
  private readonly total = counter('litellm_total_tokens_metric_total', 'Input and output tokens.');
  private readonly latency = histogram('litellm_request_total_latency_metric', 'Seconds for a request.', SECONDS);
  private readonly firstToken = histogram(
    'litellm_llm_api_time_to_first_token_metric',
    "Seconds to a stream's first content.",
    SECONDS,
  );

  private readonly keys = new Set<string>();
  private readonly teams = new Set<string>();

  private readonly series = seriesCache((team: string) => {
    const teamLabels = { team, team_alias: team };
    return new LazyMap((requested_model: string) => {
      const timings = new LazyMap((model: string) => ({
        latency: this.latency.with({ ...teamLabels, requested_model, model }),
        firstToken: new LazyMap(() => this.firstToken.with({ ...teamLabels, requested_model, model })),
      }));
      return {
        timings,
        byKey: new LazyMap((api_key_alias: string) => this.countsOf({ ...teamLabels, api_key_alias, requested_model })),
      };
    });
  });

  constructor(private readonly labels: OwnerLabels) {}

  observe({ record, principal, parent }: Call): void {
    const { keyId, configuredModel = 'None', attempts, endpoint, status } = record;
    const team = this.labels.team(record.team ?? 'None');
    const alias =
      keyId === undefined || principal.keyName === undefined ? 'None' : this.labels.key(keyId, principal.keyName);
    const { timings, byKey } = this.series.get(boundedLabel(team, this.teams, MAX_TEAMS)).get(configuredModel);
    const counts = byKey.get(boundedLabel(alias, this.keys, MAX_KEYS));
    for (const { usage, cost = 0, target } of attempts) {
      if (usage === undefined) continue;
      const used = counts.used.get(target);
      used.spend.value += cost / 1e9;
      used.input.value += totalInput(usage);
      used.output.value += usage.output + usage.reasoning;
      used.total.value += totalInput(usage) + usage.output + usage.reasoning;
    }
    if (parent !== undefined) return;
    counts.requests.get(endpoint).get(status).value++;
    if (record.error !== undefined) counts.failures.get(endpoint).get(record.error.status).value++;
    else time(record, timings.get(attempts.at(-1)?.target ?? configuredModel));
  }

  private countsOf(labels: Labels): Counts {
    const byRoute = (make: (labels: Labels, status: number) => Count): ByRoute =>
      new LazyMap(
        (endpoint) =>
          new LazyMap((status) => make({ ...labels, route: ROUTES[endpoint] ?? `/v1/${endpoint}` }, status)),
      );
    return {
      requests: byRoute((all, status) => this.requests.with({ ...all, status_code: `${status}` })),
      failures: byRoute((all, status) =>
        this.failures.with({
          ...all,
          exception_status: `${status}`,
          exception_class: EXCEPTIONS[status] ?? 'APIError',
        }),
      ),
      used: new LazyMap((model) => {
        const all = { ...labels, model };
        return {
          spend: this.spend.with(all),
          input: this.input.with(all),
          output: this.output.with(all),
          total: this.total.with(all),
        };
      }),
    };
  }
}

interface Count {
  value: number;
}

interface Timing {
  observe(seconds: number): void;
}

type ByRoute = LazyMap<Endpoint, LazyMap<number, Count>>;

interface Counts {
  readonly requests: ByRoute;
  readonly failures: ByRoute;
  readonly used: LazyMap<string, Record<'spend' | 'input' | 'output' | 'total', Count>>;
}

function time(
  { durationMs, firstTokenMs }: RequestRecord,
  series: { latency: Timing; firstToken: LazyMap<unknown, Timing> },
): void {
  series.latency.observe(durationMs / 1000);
  if (firstTokenMs !== undefined) series.firstToken.get(undefined).observe(firstTokenMs / 1000);
}

function boundedLabel(name: string, known: Set<string>, max: number): string {
  return known.has(name) || (known.size < max && known.add(name)) ? name : OTHERS;
}
