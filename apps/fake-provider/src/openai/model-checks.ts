import { ApiError, invalid } from '../api-error';
import { objectsAt, optionsAt, type JsonObject } from '../json-fields';
import { foreignMistralId } from '../mistral';
import type { ResponsePlan } from '../plan';
import { hasPart, toolLoopOf, type Prompt } from '../prompt';
import { findSchema } from '../schema';

// What the models behind Chat Completions and Responses refuse, by name.

const MAX_CHAT_TOOLS = 128;
const OPENAI = /^(?:gpt-\d|o\d)/;
const REASONING_MODEL = /^(?:o\d|gpt-[5-9](?!-chat))/;
const GPT_6_EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const GPT_6_WITH_NONE = /^gpt-(?:6-sol|6-luna|6\.1-terra)/;

export function checkChatModel(request: JsonObject, prompt: Prompt): void {
  const { model, tools, stops } = prompt;
  if (OPENAI.test(model)) {
    if (tools.length > MAX_CHAT_TOOLS) {
      throw invalid(
        `Invalid 'tools': array too long. Expected an array with maximum length ${MAX_CHAT_TOOLS}, but got an array with length ${tools.length} instead.`,
        'tools',
        'array_above_max_length',
      );
    }
    checkToolSchemas(prompt, 'function.parameters');
    if (!REASONING_MODEL.test(model)) return;
    if (request.max_tokens != null) throw unsupported('max_tokens', " Use 'max_completion_tokens' instead.");
    if (request.stop != null) throw unsupported('stop');
    checkEffort(model, request.reasoning_effort, 'reasoning_effort');
    if (takesSampling(prompt)) return;
    if ((request.temperature ?? 1) !== 1) {
      throw invalid(
        `Unsupported value: 'temperature' does not support ${JSON.stringify(request.temperature)} with this model. Only the default (1) value is supported.`,
        'temperature',
        'unsupported_value',
      );
    }
    if ((request.top_p ?? 1) !== 1) throw unsupported('top_p');
  } else if (model.startsWith('grok-4')) {
    if (stops.length > 0) throw invalid('Argument not supported on this model: stop');
  } else if (/^deepseek-(?:flash|pro|v4)/.test(model)) {
    checkReasoningIsReplayed(request, prompt);
  } else {
    const problem = foreignMistralId(prompt);
    if (problem !== undefined) throw invalid(problem, null, '3280');
  }
}

export function checkResponsesModel(request: JsonObject, prompt: Prompt): void {
  if (!OPENAI.test(prompt.model)) return;
  for (const name of ['stop', 'max_tokens']) {
    if (request[name] != null) throw invalid(`Unknown parameter: '${name}'.`, name, 'unknown_parameter');
  }
  checkToolSchemas(prompt, 'parameters');
  if (!REASONING_MODEL.test(prompt.model)) return;
  checkEffort(prompt.model, optionsAt(request.reasoning, 'reasoning').effort, 'reasoning.effort');
  if (takesSampling(prompt)) return;
  for (const name of ['temperature', 'top_p']) if ((request[name] ?? 1) !== 1) throw unsupported(name);
}

/** Throws Groq's 413 if the request alone is over the script's limit of tokens per minute. */
export function checkTokensPerMinute({ script: { tpm }, prompt, inputTokens }: ResponsePlan): void {
  if (tpm === undefined) return;
  const requested = inputTokens + (prompt.maxTokens ?? 0);
  if (requested <= tpm) return;
  throw new ApiError(
    413,
    `Request too large for model \`${prompt.model}\` in organization \`org_fake\` service tier \`on_demand\` on tokens per minute (TPM): Limit ${tpm}, Requested ${requested}, please reduce your message size and try again.`,
    'rate_limit_exceeded',
  );
}

/** GPT-5.1 and the later GPT-5 models take sampling settings while they do not reason. */
function takesSampling({ model, reasoning }: Prompt): boolean {
  return !reasoning && /^gpt-5\.[1-9]/.test(model);
}

function checkEffort(model: string, effort: unknown, param: string): void {
  if (typeof effort !== 'string' || !/^gpt-[6-9]/.test(model)) return;
  const efforts = GPT_6_WITH_NONE.test(model) ? ['none', ...GPT_6_EFFORTS] : GPT_6_EFFORTS;
  if (efforts.includes(effort)) return;
  const supported = `Supported values are: '${efforts.slice(0, -1).join("', '")}', and 'max'.`;
  const problem =
    param === 'reasoning_effort'
      ? `'${param}' does not support '${effort}' with this model.`
      : `'${effort}' is not supported with the '${model}' model.`;
  throw invalid(`Unsupported value: ${problem} ${supported}`, param, 'unsupported_value');
}

function checkToolSchemas({ tools }: Prompt, field: string): void {
  for (const [i, { name, schema }] of tools.entries()) {
    const refuse = (problem: string): ApiError =>
      invalid(
        `Invalid schema for function '${name}': ${problem}`,
        `tools[${i}].${field}`,
        'invalid_function_parameters',
      );
    const root = optionsAt(schema, `tools[${i}].${field}`);
    if (root.type === 'object' && root.properties == null) {
      throw refuse('In context=(), object schema missing properties.');
    }
    const unicode = findSchema(root, ({ pattern }) => typeof pattern === 'string' && /\\p\{/i.test(pattern));
    if (unicode !== undefined) throw refuse(`'${String(unicode.pattern)}' is not a 'regex'.`);
  }
}

function checkReasoningIsReplayed(request: JsonObject, { turns }: Prompt): void {
  if (optionsAt(request.thinking, 'thinking').type === 'disabled' || request.reasoning_effort === 'none') return;
  const messages = objectsAt(request.messages, 'messages');
  if (toolLoopOf(turns).some((turn) => hasPart(turn, 'call') && messages[turn.at]?.reasoning_content == null)) {
    throw invalid('The `reasoning_content` in the thinking mode must be passed back to the API.');
  }
}

function unsupported(param: string, hint = ''): ApiError {
  const message = `Unsupported parameter: '${param}' is not supported with this model.${hint}`;
  return invalid(message, param, 'unsupported_parameter');
}
