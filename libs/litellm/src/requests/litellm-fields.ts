import { invalidRequest, type ByteList } from '@sluice/core';
import { JsonSplice, isObject, parseJson, type ClientRequest, type JsonObject } from '@sluice/dialects';

const MAX_FIELD_SIZE = 64 * 1024;

const CONSUMED = new Set([
  ...['fallbacks', 'context_window_fallbacks', 'content_policy_fallbacks', 'disable_fallbacks', 'max_fallbacks'],
  ...['mock_testing_fallbacks', 'num_retries', 'max_retries', 'timeout', 'request_timeout', 'stream_timeout'],
  ...['metadata', 'litellm_metadata', 'tags', 'cache', 'caching', 'ttl', 'guardrails', 'allowed_openai_params'],
  // The remaining fields are ignored, because they ask only for what Sluice does anyway.
  ...['litellm_call_id', 'litellm_trace_id', 'litellm_session_id', 'litellm_request_debug', 'no-log'],
  ...['drop_params', 'turn_off_message_logging'],
]);

/**
 * Fields that LiteLLM would act on, and that Sluice rejects. Forwarding one would either send a credential to the
 * provider or wrongly appear to have worked.
 */
const REFUSED =
  /^(?:api_(?:key|base|version)|base_url|custom_llm_provider|user_config|model_list|(?:extra_)?headers|retry_(?:policy|strategy)|additional_drop_params|disable_global_guardrails?|\w+_cost_per_\w+|prompt_id|mock_\w+|(?:litellm|aws|vertex|azure|langfuse|langsmith)_\w+)$/;

const LITELLM_METADATA = ['tags', 'guardrails', 'spend_logs_metadata'];

export interface ExtractedFields {
  /** The body to send to the provider. */
  readonly rest: ByteList;
  readonly fields: JsonObject;
}

/**
 * Removes the fields that are meant for LiteLLM from a body, and sets `model` if one is given. Returns `undefined` if
 * nothing changes.
 */
export function extractLitellmFields(
  { body, takesMetadata }: ClientRequest,
  model: string | undefined,
): ExtractedFields | undefined {
  if (body === undefined) return undefined;
  const { list } = body.fields;
  const refused = list.find(({ name, type }) => type !== 'null' && !CONSUMED.has(name) && REFUSED.test(name));
  if (refused !== undefined) {
    const message = `Sluice does not accept LiteLLM's field "${refused.name}". Such settings belong in the config.`;
    throw invalidRequest('unsupported_request', message, refused.name);
  }
  const litellmFields = list.filter(({ name }) => CONSUMED.has(name));
  if (litellmFields.length === 0 && (model ?? body.model) === body.model) return undefined;
  const read = ({ name, valueStart, end }: (typeof list)[number]): unknown => {
    if (end - valueStart > MAX_FIELD_SIZE)
      throw invalidRequest('invalid_value', `"${name}" is larger than the limit of 64KiB.`, name);
    return parseJson(body.bytes.read((bytes) => bytes.toString('utf8', valueStart, end)));
  };
  const fields: JsonObject = Object.fromEntries(litellmFields.map((field) => [field.name, read(field)]));
  const store = body.fields.find('store');
  const kept = providerMetadata(
    fields.metadata,
    (store !== undefined && read(store) === true) || takesMetadata === true,
  );
  const removed = litellmFields.filter(({ name }) => name !== 'metadata' || kept === undefined);
  const isChanged = kept !== undefined && kept !== fields.metadata;
  if (removed.length === 0 && !isChanged && model === undefined) return undefined;
  const splice = new JsonSplice(body.bytes);
  splice.remove(body.fields, removed);
  if (isChanged) splice.set(body.fields, 'metadata', JSON.stringify(kept));
  if (model !== undefined) splice.set(body.fields, 'model', JSON.stringify(model));
  return { rest: splice.apply(), fields };
}

/**
 * Returns the part of `metadata` that is meant for the provider. Responses, Messages and stored chat completions have a
 * `metadata` field of their own.
 */
function providerMetadata(metadata: unknown, isAccepted: boolean): unknown {
  if (!isAccepted) return undefined;
  if (!isObject(metadata)) return metadata;
  const forProvider = Object.entries(metadata).filter(
    ([name, value]) => !LITELLM_METADATA.includes(name) || typeof value === 'string',
  );
  if (forProvider.length === Object.keys(metadata).length) return metadata;
  return forProvider.length === 0 ? undefined : Object.fromEntries(forProvider);
}
