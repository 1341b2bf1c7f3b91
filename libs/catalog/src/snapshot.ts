import type { BodyEdits, Endpoint, Limits, ModelRules, Price, ProviderSafety, Secret } from '@sluice/core';
import type { Reach } from '@sluice/http-client';
import type { GuardrailConfig } from './guardrails/guardrails';
import type { McpServerConfig } from './mcp/mcp-server';

/** What the validator needs to know about a provider's `type`. The `providers` library defines the vendors. */
export interface Vendor {
  /** The default base URL, in which `{region}` stands for the provider's `region`. */
  readonly baseUrl?: string;
  readonly defaultRegion?: string;
  /** The base URLs of the regions that do not follow the pattern in `baseUrl`. */
  readonly regionUrls?: Readonly<Record<string, string>>;
  /** The vendor's API platform. Absent for OpenAI and for OpenAI-compatible servers. */
  readonly platform?: string;
  /** The prefix of the vendor's variables, such as `OPENAI` for `OPENAI_API_KEY` and `OPENAI_BASE_URL`. */
  readonly variablePrefix?: string;
  /** True if the vendor's default server needs no API key, or has other ways to authenticate. */
  readonly keyless?: boolean;
  /** True if the vendor shows its URLs with a route at the end. Such a base URL is accepted, and the route is ignored. */
  readonly showsRouteInUrl?: boolean;
}

/** A provider's AWS credentials. If no keys are given, AWS's default credential chain supplies them. */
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
  /** If set, the only one of OpenAI's dialects in which the provider is called. */
  readonly api: 'chat' | 'responses' | undefined;
  readonly region: string | undefined;
  readonly project: string | undefined;
  readonly credentialsFile: string | undefined;
  /** A Google service account's key. */
  readonly credentialsJson: Secret | undefined;
  readonly aws: AwsConfig;
  /** Extra request headers, by lower-case name. Any of them may hold a credential. */
  readonly headers: ReadonlyMap<string, Secret>;
  /** The PEM certificates to trust in addition to the system's. */
  readonly ca: string | undefined;
  readonly http2: boolean;
  readonly keepAliveTimeout: number;
  readonly maxConnectionAge: number;
  /** If set, overrides the vendor's preset for whether `stream_options` is sent. */
  readonly streamOptions: boolean | undefined;
  /** True if keys that list the provider in `raw_providers` may call any of its routes. */
  readonly raw: boolean;
  /** The URL of the proxy that the environment names for the provider. */
  readonly proxy: Secret | undefined;
  /** Limits the addresses of a stored provider. */
  readonly reach?: Reach;
  /**
   * A digest of the other fields. A provider keeps its connections and circuit breakers if a reload leaves this
   * unchanged.
   */
  readonly fingerprint: string;
}

/** The limits that a provider puts on the gateway's use of one model. */
export type Quota = Pick<Limits, 'rpm' | 'tpm' | 'maxConcurrent'>;

export interface TargetConfig {
  readonly provider: ProviderConfig;
  /** The provider's name for the model. Each `*` in it is filled from the name that the client used. */
  readonly model: string;
  readonly weight: number;
  readonly price: Price | undefined;
  /** The model whose list price applies, if the target's own model name does not identify one. */
  readonly pricedAs: string | undefined;
  /** The known model whose rules apply, if the target's own model name does not identify one. */
  readonly rulesOf: string | undefined;
  readonly rules: Partial<ModelRules>;
  readonly quota: Quota | undefined;
  /** The target's priority. A target is used only when no target of a lower tier is left. */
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
  /** The model's name and aliases that are hidden from model lists. */
  readonly unlisted: readonly string[];
  /** The model's access groups. A key or a team whose policy lists one of these names may use the model. */
  readonly groups: readonly string[];
  readonly strategy: Strategy;
  readonly targets: readonly TargetConfig[];
  readonly fallbacks: readonly string[];
  readonly contextOverflowFallbacks: readonly string[];
  readonly contentFilterFallbacks: readonly string[];
  readonly maxAttempts: number;
  /** The timeout of each attempt until a stream's first content. */
  readonly firstTokenTimeout: number | undefined;
  /** The timeout of each attempt until the end of a non-streaming response. */
  readonly answerTimeout: number | undefined;
  /** The global guardrails, the model's own, and those of every model that it can fall back to. */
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
  /** The lowest cosine similarity at which two prompts count as the same question. */
  readonly threshold: number;
  readonly timeout: number;
}

/** Takes a provider's targets out of rotation. */
export interface Drain {
  readonly provider: string;
  /** The provider's name for the model. Absent if all the provider's targets are drained. */
  readonly model?: string;
}

/** All providers, models and guardrails at one moment. A reload creates a new snapshot and never changes an old one. */
export interface CatalogSnapshot {
  readonly providers: readonly ProviderConfig[];
  readonly models: readonly ModelConfig[];
  /** The guardrails by name, including the built-in ones. */
  readonly guardrails: ReadonlyMap<string, GuardrailConfig>;
  readonly mcpServers: ReadonlyMap<string, McpServerConfig>;
  readonly drains: readonly Drain[];
  /** The names and aliases of stored models that are invalid. A wildcard must not serve them under other rules. */
  readonly unservedModels: readonly string[];
  /** True if the database has been down since the start, so that it may hold models that are not listed here. */
  readonly isIncomplete: boolean;
}
