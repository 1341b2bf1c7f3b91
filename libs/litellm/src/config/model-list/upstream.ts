import type { LitellmFile } from '../input/read-file';
import type { Section } from '../input/section';
import { Skip } from './skip';
import { isMapping, listOf, textOf } from '../input/values';
import { VENDORS, inferPrefix, type LitellmVendor } from './vendors';

/** The provider and the model that a deployment refers to. */
export interface Upstream {
  readonly prefix: string;
  readonly vendor: LitellmVendor;
  /** The provider's name for the model. */
  readonly model: string;
  readonly onlyResponses: boolean;
}

/** Prefixes that choose among a provider's APIs in LiteLLM, and are not part of a model's name. */
const ROUTE_HINTS: Readonly<Record<string, RegExp>> = {
  openai: /^responses\//,
  azure: /^(?:responses|o_series|gpt5_series)\//,
  bedrock: /^(?:converse|converse_like|invoke)\//,
  vertex: /^gemini\//,
};

export function readUpstream(spelling: string, params: Section, file: LitellmFile): Upstream {
  const stated = params.string('custom_llm_provider')?.toLowerCase();
  const start = spelling.includes('/') ? (spelling.split('/', 1)[0] as string).trim().toLowerCase() : undefined;
  const prefix = stated ?? (start !== undefined && !start.includes(':') ? start : inferPrefix(spelling));
  if (prefix === undefined)
    throw new Skip('its provider cannot be told from its name. Put one before it, such as openai/');
  const handlers = listOf(file.litellm.peek('custom_provider_map'));
  if (handlers.some((entry) => isMapping(entry) && textOf(entry.provider)?.toLowerCase() === prefix))
    throw new Skip(`"${prefix}" is a Python handler from custom_provider_map, and Sluice runs no Python`);
  const vendor = VENDORS.get(prefix);
  if (vendor === undefined) {
    const hint = 'If it has an OpenAI-compatible API, use openai/ with api_base';
    throw new Skip(`Sluice has no provider like "${prefix.slice(0, 40)}". ${hint}`);
  }
  const named = start === prefix ? spelling.slice(spelling.indexOf('/') + 1).trim() : spelling;
  const hint = ROUTE_HINTS[vendor.type]?.exec(named)?.[0] ?? '';
  const model = params.string('model_id') ?? named.slice(hint.length);
  if (vendor.type === 'vertex' && model.includes('/'))
    throw new Skip('of the models on Vertex, only Gemini, Claude and embeddings are served');
  const isShort = vendor.type === 'fireworks' && !model.startsWith('accounts/') && !model.includes('*');
  return {
    prefix,
    vendor,
    model: isShort ? `accounts/fireworks/models/${model}` : model,
    onlyResponses: hint === 'responses/',
  };
}
