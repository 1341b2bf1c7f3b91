import { isJsonObject, objectsAt, optionsAt, type JsonObject } from '../json-fields';

const DEFAULTS: JsonObject = {
  background: false,
  frequency_penalty: 0,
  instructions: null,
  max_tool_calls: null,
  metadata: {},
  presence_penalty: 0,
  previous_response_id: null,
  prompt_cache_key: null,
  safety_identifier: null,
  store: true,
  temperature: 1,
  tool_choice: 'auto',
  top_logprobs: 0,
  top_p: 1,
  truncation: 'disabled',
};

/** Returns the settings that a response repeats from its request, in the form that Open Responses requires. */
export function repeatedSettings(body: JsonObject): JsonObject {
  const text = optionsAt(body.text, 'text');
  const format = isJsonObject(text.format) ? text.format : { type: 'text' };
  return {
    ...Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, body[name] ?? value])),
    reasoning: { effort: null, summary: null, ...optionsAt(body.reasoning, 'reasoning') },
    service_tier: 'default',
    text: {
      ...text,
      format: format.type === 'json_schema' ? { description: null, strict: false, ...format, schema: null } : format,
    },
    tools: objectsAt(body.tools, 'tools').map((tool) =>
      tool.type === 'function' ? { description: null, parameters: null, strict: null, ...tool } : tool,
    ),
  };
}
