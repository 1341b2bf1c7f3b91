import type { ModelRules, ProviderSafety } from '@sluice/core';

export type ClientDialectName = 'chat' | 'responses' | 'messages';

export type ProviderDialectName = ClientDialectName | 'gemini' | 'converse';

/** Who runs the API. It decides URLs and credentials, and a few details of a body. */
export type Platform = 'openai' | 'anthropic' | 'gemini' | 'vertex' | 'bedrock';

/** Which of a provider's routes a body is for. */
export type ApiRoute =
  ProviderDialectName | `count-${Exclude<ProviderDialectName, 'chat'>}` | 'embeddings' | 'embed-content' | 'other';

/** How a provider's reading of a request differs from OpenAI's. */
export interface RequestQuirks {
  /** It takes `stream_options`. One that does not reports a stream's usage unasked, or never. */
  readonly streamOptions: boolean;
  /** Top-level chat fields that it knows by another name. */
  readonly renamedFields: Readonly<Record<string, string>>;
  /** It may be asked for base64 embeddings. */
  readonly base64Embeddings: boolean;
}

/** One model at one provider, as the codecs see it. */
export interface Destination {
  /** Marks the signatures that it issues. */
  readonly id: string;
  readonly model: string;
  readonly platform: Platform;
  /** A client that speaks one of these passes through. Any other is translated into the first. */
  readonly dialects: readonly [ProviderDialectName, ...ProviderDialectName[]];
  readonly quirks: RequestQuirks;
  readonly rules: ModelRules;
  /** The operator's safety settings, which are sent with every request that generates text. */
  readonly safety?: ProviderSafety;
  /** True for a server with OpenAI's API that applies other providers' safety settings, such as another gateway. */
  readonly forwardsSafety?: boolean;
  /** Fields in the provider's own dialect, for requests that lack them. */
  readonly extraBody?: Readonly<Record<string, unknown>>;
}
