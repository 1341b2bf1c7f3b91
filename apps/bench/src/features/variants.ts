import { cacheSays, promptBecomes, redactsBothWays, type Probe } from './probes';

/** The `sluice` target with one feature on. */
export interface Variant {
  readonly name: string;
  readonly env?: Readonly<Record<string, string>>;
  /** More sections for the config file. */
  readonly config?: object;
  /** Those of the measured model. A variant that has any is in the tables of growth and hold-up too. */
  readonly guardrails?: readonly string[];
  /** One request is repeated, and the provider must get none. Otherwise all differ, and it must get every one. */
  readonly hits?: boolean;
  /** Run on each workload before it is measured. */
  readonly probes: readonly Probe[];
}

const EMAIL = 'ada@example.com';
const CACHE = { SLUICE_CACHE_TTL: '1h' };

/** What the others are compared with. */
export const OFF: Variant = {
  name: 'Features off',
  probes: [cacheSays(null, ['', '']), promptBecomes(EMAIL, EMAIL)],
};

export const VARIANTS: readonly Variant[] = [
  OFF,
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
