import { isObject, objectOf, objectsOf, type JsonObject } from '../json/json-value';

/** Returns the members in which a response repeats its request, with the default of each that the request omits. */
export function responseSettings(request: JsonObject): JsonObject {
  const { conversation } = request;
  const text = objectOf(request.text);
  const reasoning = objectOf(request.reasoning);
  const choice = request.tool_choice ?? 'auto';
  return {
    background: false,
    conversation: typeof conversation === 'string' ? { id: conversation } : (conversation ?? undefined),
    frequency_penalty: request.frequency_penalty ?? 0,
    instructions: request.instructions ?? null,
    max_output_tokens: request.max_output_tokens ?? null,
    max_tool_calls: request.max_tool_calls ?? null,
    metadata: request.metadata ?? {},
    parallel_tool_calls: request.parallel_tool_calls ?? true,
    presence_penalty: request.presence_penalty ?? 0,
    previous_response_id: request.previous_response_id ?? null,
    prompt_cache_key: request.prompt_cache_key ?? null,
    reasoning: { ...reasoning, effort: reasoning.effort ?? null, summary: reasoning.summary ?? null },
    safety_identifier: request.safety_identifier ?? null,
    service_tier: 'default',
    store: request.store ?? true,
    temperature: request.temperature ?? 1,
    text: { format: formatOf(objectOf(text.format)), verbosity: text.verbosity ?? undefined },
    tool_choice:
      isObject(choice) && choice.type === 'allowed_tools' ? { ...choice, mode: choice.mode ?? 'auto' } : choice,
    tools: objectsOf(request.tools).map(toolOf),
    top_logprobs: 0,
    top_p: request.top_p ?? 1,
    truncation: 'disabled',
  };
}

function toolOf(tool: JsonObject): JsonObject {
  if (tool.type !== 'function') return tool;
  const { description = null, parameters = null, strict } = tool;
  return { ...tool, description, parameters, strict: strict ?? false };
}

function formatOf({ type, name, description = null, strict }: JsonObject): JsonObject {
  if (type !== 'json_schema') return { type: type ?? 'text' };
  // The Open Responses specification allows only null as the schema that a response repeats.
  return { type, name: name ?? 'answer', description, schema: null, strict: strict ?? false };
}
