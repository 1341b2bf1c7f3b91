import { KEY } from '../target';
import { litellmFile } from './model-files';
import {
  LIMIT_PROBES,
  expectCacheResult,
  expectHeader,
  expectMetric,
  expectInPrompt,
  expectRedaction,
  type Probe,
} from './probes';

/** A configuration of the `sluice` target with one feature enabled. */
export interface Variant {
  readonly name: string;
  /** The name of a target definition to start from, instead of `sluice`. */
  readonly target?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Extra sections for the config file. */
  readonly config?: object;
  /** A complete config file, which replaces the target's. */
  readonly file?: object;
  /** The number of keys in the gateway's database at the start. */
  readonly storedKeys?: number;
  /** The key that clients send, instead of the target's. `model` likewise replaces the target's model. */
  readonly key?: string;
  readonly model?: string;
  /** Spreads requests over `count` keys or models, by cycling `{item}` in the name. The ledger must show every one. */
  readonly spread?: { readonly over: 'key' | 'model'; readonly count: number };
  /** True if the gateway exports traces. The collector must then receive one span for each ledger row. */
  readonly traced?: boolean;
  /**
   * The measured model's guardrails. A variant with any also appears in the body size and head-of-line blocking tables.
   */
  readonly guardrails?: readonly string[];
  /**
   * True if one request is repeated, and must never reach the provider. Otherwise all requests differ, and each must
   * reach it.
   */
  readonly hits?: boolean;
  /** The checks that run on each workload before it is measured. */
  readonly probes: readonly Probe[];
}

const EMAIL = 'ada@example.com';
/** A field that Anthropic's Messages API lacks, so it is dropped only when a request is translated. */
const SEED = { seed: 1 };
const CACHE = { SLUICE_CACHE_TTL: '1h' };

/** The variant that the others are compared with. */
export const BASELINE: Variant = {
  name: 'Key with limits and a budget',
  probes: [
    ...LIMIT_PROBES,
    expectCacheResult(null, ['', '']),
    expectInPrompt(EMAIL, EMAIL),
    expectHeader('x-sluice-dropped', null, SEED),
  ],
};

export const TRANSLATED: Variant = {
  name: 'Translation to Messages',
  target: 'sluice-translating',
  probes: [expectHeader('x-sluice-dropped', 'seed', SEED)],
};

export const VARIANTS: readonly Variant[] = [
  { name: 'Master key, no limits', key: KEY, probes: [expectHeader('x-ratelimit-limit-requests', null)] },
  BASELINE,
  {
    name: 'Shared stores',
    target: 'sluice-shared',
    probes: [
      ...LIMIT_PROBES,
      ...['postgres', 'valkey'].map((store) => expectMetric(`sluice_store_up{store="${store}"} 1`)),
    ],
  },
  { name: 'Tracing', traced: true, probes: [] },
  TRANSLATED,
  {
    name: 'LiteLLM file',
    file: litellmFile([{ name: 'demo', upstream: '{provider_model}' }]),
    probes: [expectHeader('x-litellm-model-group', 'demo')],
  },
  // The probe also caches the response that the load then requests.
  { name: 'Cache hit', env: CACHE, hits: true, probes: [expectCacheResult('hit', ['', ''])] },
  { name: 'Cache miss', env: CACHE, probes: [expectCacheResult('miss', ['one', 'another'])] },
  {
    name: 'Guardrails pii and secrets',
    guardrails: ['pii', 'secrets'],
    probes: [...expectRedaction(EMAIL, '[EMAIL]'), ...expectRedaction('AKIAIOSFODNN7EXAMPLE', '[SECRET]')],
  },
  {
    name: 'One operator pattern',
    // The pattern has no literal text. The regex engine would search for that first, and skip a prompt that lacks it.
    config: { guardrails: { tickets: { type: 'pattern', patterns: ['\\b[A-Z]{2,5}\\d{4,6}\\b'] } } },
    guardrails: ['tickets'],
    probes: expectRedaction('OPS12345', '[REDACTED]'),
  },
];

export const GUARDED = VARIANTS.filter(({ guardrails }) => guardrails !== undefined);
