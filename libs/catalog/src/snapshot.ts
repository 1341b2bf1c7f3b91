import type { Limits } from '@sluice/config';
import type { BodyEdits, Endpoint, ModelRules, Price, ProviderSafety, Secret } from '@sluice/core';
import type { GuardrailConfig } from './guardrails/guardrails';

/** What the config needs to know of a provider `type`. The providers library holds the rows. */
export interface Vendor {
  /** The default. `{region}` stands for the provider's `region`. */
  readonly baseUrl?: string;
  readonly defaultRegion?: string;
  /** For the regions whose URLs do not follow the pattern. */
  readonly regionUrls?: Readonly<Record<string, string>>;
  /** Absent for OpenAI and all who imitate it. */
  readonly platform?: string;
  /** The prefix of its variables: `OPENAI` for `OPENAI_API_KEY` and `OPENAI_BASE_URL`. */
  readonly variablePrefix?: string;
  /** Its default server takes no key, or has other ways to sign in. */
  readonly keyless?: boolean;
}

/** Without keys, they come from AWS's own chain. */
export interface AwsConfig {
  readonly accessKeyId: Secret | undefined;
  readonly secretAccessKey: Secret | undefined;
  readonly sessionToken: Secret | undefined;
  readonly profile: string | undefined;
  readonly roleArn: string | undefined;
  readonly externalId: Secret | undefined;
}

export interface ProviderConfig {
  readonly name: string;
  readonly type: string;
  readonly baseUrl: string;
  readonly apiKey: Secret | undefined;
  readonly apiVersion: string | undefined;
  /** The only one of OpenAI's dialects that it is spoken to in. */
  readonly api: 'chat' | 'responses' | undefined;
  readonly region: string | undefined;
  readonly project: string | undefined;
  readonly credentialsFile: string | undefined;
  readonly aws: AwsConfig;
  /** By lower-case name. Any of them may hold a credential. */
  readonly headers: ReadonlyMap<string, Secret>;
  /** Certificates to trust besides the usual ones, in PEM. */
  readonly ca: string | undefined;
  readonly http2: boolean;
  readonly keepAliveTimeout: number;
  readonly maxConnectionAge: number;
  /** Overrides the vendor's preset. */
  readonly streamOptions: boolean | undefined;
  /** Keys that are granted it may call any of its routes. */
  readonly raw: boolean;
  /** The URL of the proxy that the environment names for it. */
  readonly proxy: Secret | undefined;
  /** A digest of all the above. What a reload leaves equal keeps its connections and its breakers. */
  readonly fingerprint: string;
}

/** What a provider allows the gateway's account for one model. */
export type Quota = Pick<Limits, 'rpm' | 'tpm' | 'maxConcurrent'>;

export interface TargetConfig {
  readonly provider: ProviderConfig;
  /** The provider's name for the model. Its stars are filled from the name that the client used. */
  readonly model: string;
  readonly weight: number;
  readonly price: Price | undefined;
  /** The model whose list price it has, where its own name does not say. */
  readonly pricedAs: string | undefined;
  /** The known model whose rules it follows, where its own name does not say. */
  readonly rulesOf: string | undefined;
  readonly rules: Partial<ModelRules>;
  readonly quota: Quota | undefined;
  /** A target is used only when none of a lower tier is left. */
  readonly tier: number;
  readonly edits: ReadonlyMap<Endpoint, BodyEdits> | undefined;
  /** The provider's own safety settings. A client can add to them, and cannot weaken them. */
  readonly safety?: ProviderSafety;
  /** True for a server with OpenAI's API that applies a client's safety settings, such as another gateway. */
  readonly forwardsSafety?: boolean;
  /** Fields in the provider's own dialect, which are added after translation to requests that lack them. */
  readonly extraBody?: Readonly<Record<string, unknown>>;
}

export const STRATEGIES = ['ordered', 'weighted', 'least-busy', 'lowest-latency', 'lowest-cost'] as const;

export type Strategy = (typeof STRATEGIES)[number];

export interface ModelConfig {
  readonly name: string;
  readonly aliases: readonly string[];
  /** Those of its name and aliases that no list shows. */
  readonly unlisted: readonly string[];
  /** A key or a team that is granted one of these names may use it. */
  readonly groups: readonly string[];
  readonly strategy: Strategy;
  readonly targets: readonly TargetConfig[];
  readonly fallbacks: readonly string[];
  readonly contextOverflowFallbacks: readonly string[];
  readonly contentFilterFallbacks: readonly string[];
  readonly maxAttempts: number;
  /** For each attempt: to a stream's first content, and to the end of a whole answer. */
  readonly firstTokenTimeout: number | undefined;
  readonly answerTimeout: number | undefined;
  /** Those on all traffic, its own, and those of every model that it can fall back to. */
  readonly guardrails: readonly string[];
  readonly cache: CacheConfig | undefined;
}

export interface CacheConfig {
  readonly ttl: number;
  readonly semantic: SemanticConfig | undefined;
}

export interface SemanticConfig {
  /** The embedding model. */
  readonly model: string;
  /** The least cosine similarity that counts as the same question. */
  readonly threshold: number;
  readonly timeout: number;
}

/** All providers, models and guardrails at one moment. A reload creates a new snapshot and never changes an old one. */
export interface CatalogSnapshot {
  readonly providers: readonly ProviderConfig[];
  readonly models: readonly ModelConfig[];
  /** The guardrails by name, including the built-in ones. */
  readonly guardrails: ReadonlyMap<string, GuardrailConfig>;
}
