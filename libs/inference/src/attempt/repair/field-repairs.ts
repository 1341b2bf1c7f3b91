import type { Repair } from '@sluice/core';
import type { SentRequest } from './sent-request';

/** The range in which each sampling setting is valid. A value outside it is the client's own error. */
const SAMPLING = new Map<string, readonly [number, number]>([
  ['temperature', [0, 2]],
  ['top_p', [0, 1]],
  ['top_k', [0, Infinity]],
  ['min_p', [0, 1]],
  ['presence_penalty', [-2, 2]],
  ['frequency_penalty', [-2, 2]],
  ['repetition_penalty', [0, 2]],
  ['seed', [-Infinity, Infinity]],
]);

/** The other fields that a response does not depend on, with their valid values. No safety setting belongs here. */
const OPTIONAL = new Map<string, RegExp>([
  ['prompt_cache_key', /^[\w.:-]{1,64}$/],
  ['prompt_cache_retention', /^(?:in[-_]memory|24h)$/],
  ['verbosity', /^(?:low|medium|high)$/],
  ['user', /^[\w.:@-]{1,64}$/],
]);

/** Words of a refusal. A free-text value that has any could have completed the provider's sentence. */
const COMPLAINT = /support|deprecated|permitted|allowed|unknown|unrecogni|forbidden|enabled/i;

export function isValidSampling(name: string, sent: SentRequest): boolean {
  const [value, range] = [sent.setting(name), SAMPLING.get(name)];
  return typeof value === 'number' && range !== undefined && value >= range[0] && value <= range[1];
}

/** Returns the repair for a field that the provider says it does not take at all, if the request can do without it. */
export function repairField(path: string, sent: SentRequest): Repair | undefined {
  const field = path
    .replace(/^(?:generation_?config|inferenceConfig|toolConfig|body)\./i, '')
    .replace(/(?<=[a-z])[A-Z]/g, '_$&')
    .toLowerCase();
  if (isValidSampling(field, sent))
    // Several models take sampling settings only while they do not reason, and their refusals do not say so.
    return { kind: 'sampling', field, rules: { droppedFields: [field] }, dependsOn: ['reasoning'] };
  const value = sent.setting(field);
  if (typeof value === 'string' && OPTIONAL.get(field)?.test(value))
    return { kind: 'optional_field', field, rules: { droppedFields: [field] }, isOneOff: COMPLAINT.test(value) };
  switch (field) {
    case 'max_tokens':
    case 'max_completion_tokens': {
      const tokenCapField = field === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
      const isValid = Number.isSafeInteger(value) && (value as number) > 0;
      return isValid ? { kind: 'token_cap_field', field, rules: { tokenCapField } } : undefined;
    }
    case 'store':
      // Chat stores nothing by default. Responses does, so leaving the field out there would lift a restriction.
      return typeof value === 'boolean' && sent.setting('input') === undefined
        ? { kind: 'optional_field', field, rules: { droppedFields: [field] } }
        : undefined;
    case 'stop':
    case 'stop_sequences':
      return repairStop(sent);
    case 'reasoning':
    case 'reasoning.effort':
    case 'reasoning_effort':
      return repairReasoning(field.replace('.effort', ''), sent);
    case 'effort':
    case 'output_config.effort':
      return sent.effort && { kind: 'reasoning', field: 'reasoning_effort', rules: { reasoning: 'budget' } };
    case 'tool_choice':
    case 'tool_choice.any':
    case 'tool_choice.tool':
      return repairForcedTool(sent);
    case 'response_format':
    case 'json_schema':
    case 'text.format':
    case 'output_format':
    case 'output_config':
    case 'output_config.format':
    case 'output_config.text_format':
      return repairOutputSchema(sent);
    default:
      return undefined;
  }
}

export function repairForcedTool(sent: SentRequest): Repair | undefined {
  if (!sent.forcesTool) return undefined;
  const isOneOff = COMPLAINT.test(JSON.stringify(sent.setting('tool_choice', 'function_calling_config')));
  return {
    kind: 'forced_tool',
    field: 'tool_choice',
    rules: { forcedTools: false },
    dependsOn: ['reasoning'],
    isOneOff,
  };
}

export function repairOutputSchema(sent: SentRequest): Repair | undefined {
  const schema = sent.outputSchema;
  if (schema === undefined) return undefined;
  // A model may refuse a schema only beside tools, so a request with tools proves no more than that.
  const structuredOutput = sent.setting('tools') === undefined ? 'tool' : 'native-without-tools';
  const isOneOff = COMPLAINT.test(JSON.stringify(schema));
  return { kind: 'output_schema', field: 'response_format', rules: { structuredOutput }, isOneOff };
}

function repairReasoning(field: string, sent: SentRequest): Repair | undefined {
  // A client that uses the other OpenAI API's field has made an error, which says nothing about the model.
  const ownField = sent.setting('input') === undefined ? 'reasoning_effort' : 'reasoning';
  if (sent.effort === undefined || field !== ownField) return undefined;
  const rules = { reasoning: 'none', droppedFields: [field] } as const;
  return { kind: 'reasoning', field: 'reasoning_effort', rules, dependsOn: ['reasoning', 'effort'] };
}

function repairStop(sent: SentRequest): Repair | undefined {
  const sequences = [sent.setting('stop', 'stop_sequences')].flat();
  if (sequences.length === 0 || !sequences.every((stop) => typeof stop === 'string' && stop !== '')) return undefined;
  const isOneOff = COMPLAINT.test(sequences.join());
  return { kind: 'stop_sequences', field: 'stop', rules: { stopSequences: false }, isOneOff };
}
