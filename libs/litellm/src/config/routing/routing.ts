import { ConfigError, Settings, suggest } from '@sluice/config';
import { formatDuration } from '@sluice/core';
import type { Group } from './groups';
import { Quotas } from './quotas';
import type { LitellmFile } from '../input/read-file';
import type { Mapping } from '../input/values';
import { storesModels } from '../stored-models';

const STRATEGIES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'simple-shuffle': 'weighted',
    'least-busy': 'least-busy',
    'latency-based-routing': 'lowest-latency',
    'cost-based-routing': 'lowest-cost',
    'usage-based-routing': 'least-busy',
    'usage-based-routing-v2': 'least-busy',
  }),
);

const MAX_ATTEMPTS = 20;
const MAX_WEIGHT = 1_000_000;
const MAX_SECONDS = 24 * 86_400;

/** Translates how a group's deployments are tried, from `router_settings` and the equivalents in `litellm_settings`. */
export class Routing {
  private readonly strategy: string;
  private readonly retries: number;
  private readonly timeout: number | undefined;
  private readonly streamTimeout: number | undefined;
  private readonly quotas: Quotas;
  /** The longest that one attempt may take, in seconds. `longestRequest` is the same for all of a model's attempts. */
  private longestAttempt = 0;
  private longestRequest = 0;

  constructor(private readonly file: LitellmFile) {
    const { router, litellm, notices } = file;
    const strategy = this.readStrategy();
    this.strategy = STRATEGIES.get(strategy) as string;
    this.quotas = new Quotas(file, strategy);
    this.retries = this.either('num_retries') ?? 2;
    const [timeout, older] = [router.number('timeout'), litellm.number('request_timeout')];
    this.timeout = timeout ?? older;
    if (timeout !== undefined && older !== undefined && older !== timeout)
      notices.notApplied(litellm.at('request_timeout'), `${router.at('timeout')} is set`);
    this.streamTimeout = router.number('stream_timeout');
    if (storesModels(file)) this.allowFor(Math.max(this.timeout ?? 0, this.streamTimeout ?? 0), this.retries);
  }

  /** Returns the routing fields and the targets of one model. */
  of(group: Group): Mapping {
    const { deployments } = group;
    const timeout = this.largest(group, 'timeout', this.timeout);
    const firstToken = this.largest(group, 'streamTimeout', this.streamTimeout) ?? timeout;
    const retries = this.largest(group, 'retries', this.retries) as number;
    this.allowFor(Math.max(timeout ?? 0, firstToken ?? 0), retries);
    const weights = this.weights(group);
    const orders = [...new Set(deployments.map(({ order = Infinity }) => order))].sort((a, b) => a - b);
    return {
      strategy: deployments.length > 1 ? this.strategy : undefined,
      targets: deployments.map((deployment, i) => ({
        provider: deployment.connection.name,
        model: deployment.model,
        weight: weights?.[i],
        tier: orders.indexOf(deployment.order ?? Infinity) || undefined,
        quota: this.quotas.of(deployment),
        ...deployment.target,
      })),
      max_attempts: retries === this.retries ? undefined : attempts(retries),
      answer_timeout: duration(timeout),
      first_token_timeout: duration(firstToken),
    };
  }

  /** Returns the global routing settings. `of` must have been called for every group first. */
  settings(): Mapping {
    const usual = new Settings();
    const allowedFails = this.either('allowed_fails') ?? 3;
    const cooldown = this.either('cooldown_time') ?? 5;
    const isOff = this.file.router.flag('disable_cooldowns') || cooldown === 0;
    const above = (seconds: number, ms: number): string | undefined =>
      seconds * 1000 > ms ? duration(seconds) : undefined;
    return {
      max_attempts: attempts(this.retries),
      breaker_failures: isOff ? 0 : Math.min(Math.floor(allowedFails) + 1, 1_000_000),
      breaker_cooldown: duration(cooldown),
      request_timeout: above(this.longestRequest, usual.requestTimeout),
      stream_idle_timeout: above(this.longestAttempt, usual.streamIdleTimeout),
    };
  }

  private allowFor(timeout: number, retries: number): void {
    this.longestAttempt = Math.max(this.longestAttempt, timeout);
    this.longestRequest = Math.max(this.longestRequest, timeout * (retries + 2));
  }

  private either(key: string): number | undefined {
    const { router, litellm, notices } = this.file;
    const [first, second] = [router.number(key), litellm.number(key)];
    if (first !== undefined && (second ?? first) !== first)
      notices.notApplied(litellm.at(key), `${router.at(key)} is set`);
    return first ?? second;
  }

  /** Returns LiteLLM's name for the routing strategy. */
  private readStrategy(): string {
    const { router, notices } = this.file;
    const where = router.at('routing_strategy');
    const name = router.string('routing_strategy')?.toLowerCase().replaceAll('_', '-') ?? 'simple-shuffle';
    if (!STRATEGIES.has(name))
      throw new ConfigError([`${where}: unknown strategy "${name}". ${suggest(name, [...STRATEGIES.keys()])}`]);
    if (name.startsWith('usage')) notices.add(where, `${name} is served as least-busy`);
    return name;
  }

  /** Returns the largest value in a group, because LiteLLM sets these for each deployment and Sluice for each model. */
  private largest(group: Group, key: 'timeout' | 'streamTimeout' | 'retries', usual?: number): number | undefined {
    const values = new Set(group.deployments.map((deployment) => deployment[key] ?? usual));
    if (values.size > 1) {
      const what = key === 'retries' ? 'retries' : 'timeouts';
      this.file.notices.add(group.name, `its deployments have different ${what}, and all get the largest`);
    }
    return values.has(undefined) ? undefined : Math.max(...(values as Set<number>));
  }

  /**
   * Returns the targets' weights. The first deployment decides which field is the weight, and a deployment without that
   * field is a standby.
   */
  private weights({ name, deployments }: Group): number[] | undefined {
    const kinds = ['weight', 'rpm', 'tpm'] as const;
    const isShuffled = this.strategy === 'weighted' && deployments.length > 1;
    const used = isShuffled ? kinds.find((kind) => deployments[0]?.shares[kind] !== undefined) : undefined;
    for (const kind of kinds.filter((other) => deployments.some(({ shares }) => shares[other] !== undefined))) {
      if (kind === used || (kind !== 'weight' && this.quotas.capsRates) || deployments[0]?.name !== name) continue;
      const statement =
        kind === 'weight'
          ? 'not applied, because only simple-shuffle weighs, among several deployments, and if the first has a weight'
          : 'not a cap for each minute under this routing_strategy without enable_pre_call_checks, as in LiteLLM';
      this.file.notices.add(`${name}: ${kind}`, statement);
    }
    if (used === undefined) return undefined;
    const shares = deployments.map((deployment) => deployment.shares[used] ?? 0);
    const scale = Math.min(MAX_WEIGHT / Math.max(...shares), 1);
    return shares.map((share) => Math.min(Number((share * scale).toFixed(6)), MAX_WEIGHT));
  }
}

function attempts(retries: number): number {
  return Math.min(Math.floor(retries) + 1, MAX_ATTEMPTS);
}

export function duration(seconds: number | undefined): string | undefined {
  return seconds ? formatDuration(Math.ceil(Math.min(seconds, MAX_SECONDS) * 1000)) : undefined;
}
