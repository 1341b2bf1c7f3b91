import type { Snapshot } from '@sluice/config';
import { objectOf, objectsOf, textOf, type JsonObject } from '@sluice/dialects';
import { SECTION } from '../names';

/** The optional `x-litellm` section of the config file. A translation writes it, and an operator may edit it. */
export interface LitellmSection {
  readonly keyHeader: string | undefined;
  readonly userHeaders: readonly string[];
  readonly tagHeaders: readonly string[];
  /** The prefix of all routes, with a leading slash, or else empty. */
  readonly rootPath: string;
  readonly ignoredGuardrails: readonly string[];
  /** True if LiteLLM's `modify_params` is on. */
  readonly modifiesParams: boolean;
  /** The id of the reusable budget that is every customer's default. */
  readonly customerBudgetId: string | undefined;
  /** The settings of LiteLLM's file that apply to stored deployments, in LiteLLM's format. */
  readonly storedDefaults: JsonObject;
  readonly deployments: readonly JsonObject[];
}

export function readLitellmSection({ extensions }: Snapshot): LitellmSection {
  const given = extensions.get(SECTION) ?? {};
  const names = (value: unknown): string[] => [value].flat().flatMap((item) => textOf(item) || []);
  const headers = (value: unknown): string[] => names(value).map((name) => name.toLowerCase());
  const root = names(given.root_path)[0]?.replace(/^\/+|\/+$/g, '');
  return {
    keyHeader: headers(given.key_header)[0],
    userHeaders: headers(given.user_headers),
    tagHeaders: headers(given.tag_headers),
    rootPath: root ? `/${root}` : '',
    ignoredGuardrails: names(given.ignored_guardrails),
    modifiesParams: objectOf(given).modify_params === true,
    customerBudgetId: names(given.customer_budget_id)[0],
    storedDefaults: objectOf(given.stored_defaults),
    deployments: objectsOf(objectOf(given).deployments),
  };
}
