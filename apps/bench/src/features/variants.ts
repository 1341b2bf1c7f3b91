import { KEY } from '../target';
import { litellmFile } from './model-files';
import { IS_LIMITED, cacheSays, headerIs, metricsHave, promptBecomes, redactsBothWays, type Probe } from './probes';

/** The `sluice` target with one feature on. */
export interface Variant {
  readonly name: string;
  /** Another definition to start from. */
  readonly target?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** More sections for the config file. */
  readonly config?: object;
  /** A whole config file, in place of the target's. */
  readonly file?: object;
  /** How many keys its database has at the start. */
  readonly storedKeys?: number;
  /** What clients send, in place of the target's key and model. */
  readonly key?: string;
  readonly model?: string;
  /** `{turn}` in that key or model goes round so many numbers, and the ledger must have every one. */
  readonly spread?: { readonly over: 'key' | 'model'; readonly count: number };
  /** It exports traces, and the collector must get a span for each row of the ledger. */
  readonly traced?: boolean;
  /** Those of the measured model. A variant that has any is in the tables of body size and hold-up too. */
  readonly guardrails?: readonly string[];
  /** One request is repeated, and the provider must get none. Otherwise all differ, and it must get every one. */
  readonly hits?: boolean;
  /** Run on each workload before it is measured. */
  readonly probes: readonly Probe[];
}

const EMAIL = 'ada@example.com';
/** Messages has no such field, so only a translation drops it. */
const SEED = { seed: 1 };
const CACHE = { SLUICE_CACHE_TTL: '1h' };

/** What the others are compared with. */
export const OFF: Variant = {
  name: 'Key with limits and a budget',
  probes: [
    ...IS_LIMITED,
    cacheSays(null, ['', '']),
    promptBecomes(EMAIL, EMAIL),
    headerIs('x-sluice-dropped', null, SEED),
  ],
};

export const TRANSLATED: Variant = {
  name: 'Translation to Messages',
  target: 'sluice-translating',
  probes: [headerIs('x-sluice-dropped', 'seed', SEED)],
};

export const VARIANTS: readonly Variant[] = [
  { name: 'Master key, no limits', key: KEY, probes: [headerIs('x-ratelimit-limit-requests', null)] },
  OFF,
  {
    name: 'Shared stores',
    target: 'sluice-shared',
    probes: [
      ...IS_LIMITED,
      ...['postgres', 'valkey'].map((store) => metricsHave(`sluice_store_up{store="${store}"} 1`)),
    ],
  },
  { name: 'Tracing', traced: true, probes: [] },
  TRANSLATED,
  {
    name: 'LiteLLM file',
    file: litellmFile([{ name: 'demo', upstream: '{provider_model}' }]),
    probes: [headerIs('x-litellm-model-group', 'demo')],
  },
  // The probe also stores the answer that the load then asks for.
  { name: 'Cache hit', env: CACHE, hits: true, probes: [cacheSays('hit', ['', ''])] },
  { name: 'Cache miss', env: CACHE, probes: [cacheSays('miss', ['one', 'another'])] },
  {
    name: 'Guardrails pii and secrets',
    guardrails: ['pii', 'secrets'],
    probes: [...redactsBothWays(EMAIL, '[EMAIL]'), ...redactsBothWays('AKIAIOSFODNN7EXAMPLE', '[SECRET]')],
  },
  {
    name: 'One operator pattern',
    // It has no fixed text. The engine would look for that first, and skip a prompt that lacks it.
    config: { guardrails: { tickets: { type: 'pattern', patterns: ['\\b[A-Z]{2,5}\\d{4,6}\\b'] } } },
    guardrails: ['tickets'],
    probes: redactsBothWays('OPS12345', '[REDACTED]'),
  },
];

export const GUARDED = VARIANTS.filter(({ guardrails }) => guardrails !== undefined);
