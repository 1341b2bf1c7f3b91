import type { NanoUsd, Secret } from '@sluice/core';
import type { Reach } from '@sluice/http-client';

/** How the gateway gets OAuth tokens for a server. An address that is absent is found in the server's metadata. */
export interface McpOauthConfig {
  /** `client-credentials` gives all callers one token. With `user`, each user connects their own account. */
  readonly grant: 'client-credentials' | 'user';
  /** Absent if the gateway registers itself with the authorization server. */
  readonly clientId: string | undefined;
  readonly clientSecret: Secret | undefined;
  readonly tokenUrl: string | undefined;
  readonly authorizationUrl: string | undefined;
  readonly scopes: readonly string[];
}

export interface McpServerConfig {
  readonly name: string;
  readonly url: string;
  readonly description: string | undefined;
  /** Static request headers, by lower-case name. */
  readonly headers: ReadonlyMap<string, Secret>;
  readonly oauth: McpOauthConfig | undefined;
  /** False for a tool that nobody may list or call, because `tools` lacks it or `hidden_tools` has it. */
  exposes(tool: string): boolean;
  /** The longest that one request may take. */
  readonly timeout: number;
  /** The price of a call to any tool that `toolPrices` lacks. */
  readonly price: NanoUsd;
  readonly toolPrices: ReadonlyMap<string, NanoUsd>;
  /** The global guardrails and the server's own. */
  readonly guardrails: readonly string[];
  /** The ids, names and access groups by which LiteLLM's permissions refer to the server. */
  readonly litellm?: { readonly names: readonly string[]; readonly groups: readonly string[] };
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
  /** Limits the addresses of a stored server. */
  readonly reach: Reach | undefined;
}
