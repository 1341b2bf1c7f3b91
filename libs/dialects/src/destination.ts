import type { ModelRules, ProviderSafety, RepairKind } from '@sluice/core';

export type ClientDialectName = 'chat' | 'responses' | 'messages' | 'gemini' | 'converse';

/** The client dialects whose requests share the changes in `fitting/`. */
export type FittedDialectName = 'chat' | 'responses' | 'messages';

export type ProviderDialectName = ClientDialectName;

/** The operator of an API. The platform decides URLs, credentials and a few details of a body. */
export type Platform = 'openai' | 'anthropic' | 'gemini' | 'vertex' | 'bedrock';

/** The provider route to which a body is sent. At Bedrock, `messages` is InvokeModel. */
export type ApiRoute =
  ProviderDialectName | `count-${Exclude<ProviderDialectName, 'chat'>}` | 'embeddings' | 'embed-content' | 'other';

/** The ways in which a provider's API differs from OpenAI's. */
export interface RequestQuirks {
  /** True if the provider accepts `stream_options`. Other providers report a stream's usage unasked, or never. */
  readonly streamOptions: boolean;
  /** The top-level Chat fields that the provider knows by another name. */
  readonly renamedFields: Readonly<Record<string, string>>;
  /** True if the provider can return base64 embeddings. */
  readonly base64Embeddings: boolean;
  /** Present if the provider's embeddings and rerank requests have their own field names. */
  readonly retrievalFormat?: 'voyage';
}

/** A model at one provider, as the codecs see it. */
export interface Destination {
  /** Identifies the destination as the issuer of signed reasoning. */
  readonly id: string;
  readonly model: string;
  readonly platform: Platform;
  /**
   * The accepted dialects. A request in one of them passes through, and any other is translated into the first.
   */
  readonly dialects: readonly [ProviderDialectName, ...ProviderDialectName[]];
  readonly quirks: RequestQuirks;
  readonly rules: ModelRules;
  /** True if the provider has refused a signature or did not issue the reasoning, so that all of it is left out. */
  readonly dropsReasoning?: boolean;
  /** The repairs in `rules`. A default rule is only a guess, whereas these rules come from the provider's refusals. */
  readonly repairs?: readonly RepairKind[];
  /** The operator's safety settings, which are sent with every request that generates text. */
  readonly safety?: ProviderSafety;
  /** True for a server with OpenAI's API that applies other providers' safety settings, such as another gateway. */
  readonly forwardsSafety?: boolean;
  /** Fields in the provider's own dialect, which are added to requests that lack them. */
  readonly extraBody?: Readonly<Record<string, unknown>>;
}
