import type { LitellmFile } from './input/read-file';
import { isOn, type Section } from './input/section';
import { isMapping, unlessEmpty, type Mapping } from './input/values';
import { isConnectionParam } from './model-list/connection';

const ROUTING = [
  ...['num_retries', 'fallbacks', 'default_fallbacks', 'context_window_fallbacks', 'content_policy_fallbacks'],
  'max_fallbacks',
];
const FROM_ROUTER = [
  ...[...ROUTING, 'routing_strategy', 'timeout', 'stream_timeout', 'default_max_parallel_requests'],
  ...['enable_pre_call_checks', 'optional_pre_call_checks', 'model_group_alias', 'provider_budget_config'],
  'cache_responses',
];
const FROM_LITELLM = [...ROUTING, 'request_timeout', 'additional_drop_params', 'vertex_ai_safety_settings', 'cache'];
const FROM_CACHE = /^(?:type|mode|supported_call_types|similarity_threshold)$|ttl$|_embedding_model$/i;

/** Returns true if LiteLLM would serve the models in its database too. */
export function storesModels({ general, variables }: LitellmFile): boolean {
  return isOn(general.take('store_model_in_db')) || isOn(variables.get('STORE_MODEL_IN_DB'));
}

/** Adds the notices for `store_model_in_db`, and returns a problem if the gateway could never have a model. */
export function checkStoredModels(file: LitellmFile, hasDeployments: boolean): string[] {
  if (!storesModels(file)) return [];
  const { variables, notices, router, keepsUnset } = file;
  notices.add(
    'store_model_in_db',
    'the models in LiteLLM\'s own table are served once "sluice import litellm --database-url" has copied them',
  );
  const shared = router.peek('default_litellm_params');
  for (const key of Object.keys(isMapping(shared) ? shared : {}).filter(isConnectionParam))
    notices.add(`${router.at('default_litellm_params')}.${key}`, 'stored deployments do not get it');
  const { NODE_ENV, SLUICE_ENCRYPTION_KEY } = variables.environment;
  if (keepsUnset || NODE_ENV !== 'production' || SLUICE_ENCRYPTION_KEY?.trim()) return [];
  const need =
    'in production it needs SLUICE_ENCRYPTION_KEY. Give every replica the same 64 hexadecimal digits, such as "openssl rand -hex 32" prints';
  if (!hasDeployments) return [`store_model_in_db: ${need}.`];
  notices.add('store_model_in_db', need);
  return [];
}

/** Returns the settings that shape a stored deployment. Connection settings are left out, since they may be secret. */
export function storedDefaults({ router, litellm }: LitellmFile): Mapping | undefined {
  const pick = (section: Section, keys: readonly string[]): Mapping =>
    Object.fromEntries(keys.map((key) => [key, section.peek(key)]));
  const within = (section: Section, key: string, isKept: (name: string) => boolean): Mapping => {
    const given = section.peek(key);
    const kept = Object.entries(isMapping(given) ? given : {}).filter(([name]) => isKept(name));
    return { [key]: unlessEmpty(Object.fromEntries(kept)) };
  };
  return unlessEmpty({
    router_settings: unlessEmpty({
      ...pick(router, FROM_ROUTER),
      ...within(router, 'default_litellm_params', (name) => !isConnectionParam(name)),
    }),
    litellm_settings: unlessEmpty({
      ...pick(litellm, FROM_LITELLM),
      ...within(litellm, 'cache_params', (name) => FROM_CACHE.test(name)),
    }),
  });
}
