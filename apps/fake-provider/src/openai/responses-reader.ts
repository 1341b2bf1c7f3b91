import {
  isJsonObject,
  modelOf,
  objectsAt,
  optionsAt,
  stringAt,
  positiveInteger,
  type JsonObject,
} from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { linkedMedia, mediaAt } from '../media';
import { checkPairing, type PairingRules } from '../pairing';
import { OTHER, textOf, withSystem, type Part, type Prompt, type Tool, type Turn } from '../prompt';
import { invalid } from '../api-error';
import { SEARCH_TOOL } from '../web-search';
import { checkResponsesModel } from './model-checks';
import { checkReasoningItem, encryptedReasoning } from './responses-reasoning';
import { checkTemperature, readChoice, readFormat, shortString, toolName, type Unwrap } from './shared';

const MIN_OUTPUT_TOKENS = 16;

const ROLES = new Map<unknown, Turn['role']>([
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['system', 'system'],
  ['developer', 'system'],
]);

const ID_PREFIXES = new Map<unknown, string>([
  ['message', 'msg'],
  ['reasoning', 'rs'],
  ['function_call', 'fc'],
  ['custom_tool_call', 'ctc'],
  ['web_search_call', 'ws'],
]);

const INPUT_PARTS = ['input_text', 'input_image', 'input_file', 'input_audio'];
const OUTPUT_PARTS = ['output_text', 'refusal'];

const PAIRING_RULES: PairingRules = {
  after: 'anywhere',
  uniqueIds: false,
  missingResult: ([id]) => invalid(`No tool output found for function call ${id}.`, 'input'),
  orphanResult: (id) => invalid(`No tool call found for function call output with call_id ${id}.`, 'input'),
  duplicateId: (id) =>
    invalid(`Duplicate item found with call_id ${id}. Remove duplicate items from your input.`, 'input'),
};

const flat: Unwrap = (typed) => typed;

export function readResponses(incoming: IncomingRequest): Prompt {
  const request = incoming.body;
  checkTemperature(request);
  const turns = readInput(incoming);
  checkPairing(hasPreviousResponse(incoming) ? withPreviousCalls(turns) : turns, PAIRING_RULES);
  const instructions = stringAt(request.instructions ?? '', 'instructions');
  const prompt: Prompt = {
    model: modelOf(request),
    stream: request.stream === true,
    turns: withSystem(instructions === '' ? [] : [{ kind: 'text', text: instructions }], turns),
    tools: readTools(request.tools, 'tools'),
    canSearch: objectsAt(request.tools, 'tools').some(isSearchTool),
    choice: isSearchTool(request.tool_choice)
      ? { mode: 'forced', names: [SEARCH_TOOL] }
      : readChoice(request.tool_choice, flat),
    parallel: request.parallel_tool_calls !== false,
    reasoning: (optionsAt(request.reasoning, 'reasoning').effort ?? 'none') !== 'none',
    schema: readFormat(optionsAt(request.text, 'text').format, 'text.format', flat),
    maxTokens: readMaxTokens(request),
    stops: [],
    choiceCount: 1,
  };
  checkResponsesModel(request, prompt);
  return prompt;
}

function isSearchTool(tool: unknown): boolean {
  return (
    isJsonObject(tool) &&
    typeof tool.type === 'string' &&
    /^web_search(?:_preview)?(?:_\d{4}_\d\d_\d\d)?$/.test(tool.type)
  );
}

function readMaxTokens(request: JsonObject): number | undefined {
  const maxTokens = positiveInteger(request, 'max_output_tokens', 1e9);
  if (maxTokens === undefined || maxTokens >= MIN_OUTPUT_TOKENS) return maxTokens;
  throw invalid(
    `Invalid 'max_output_tokens': integer below minimum value. Expected a value >= ${MIN_OUTPUT_TOKENS}, but got ${maxTokens} instead.`,
    'max_output_tokens',
    'integer_below_min_value',
  );
}

function hasPreviousResponse({ body, signer }: IncomingRequest): boolean {
  if (body.previous_response_id == null) return false;
  const id = stringAt(body.previous_response_id, 'previous_response_id');
  if (signer.issued('resp', id)) return true;
  throw invalid(`Previous response with id '${id}' not found.`, 'previous_response_id', 'previous_response_not_found');
}

/**
 * Prepends a tool call for each result at the start of the input. The previous response is not looked up, so it is
 * assumed to have made those calls.
 */
function withPreviousCalls(turns: readonly Turn[]): readonly Turn[] {
  const end = turns.findIndex(({ role }) => role === 'assistant');
  const results = (end < 0 ? turns : turns.slice(0, end)).flatMap(({ parts }) => parts);
  const parts = results.flatMap((part): Part[] =>
    part.kind === 'result' ? [{ kind: 'call', id: part.id, name: '' }] : [],
  );
  return [{ role: 'assistant', at: -1, parts }, ...turns];
}

/** Reads the input items as turns. Consecutive assistant items form one turn. */
function readInput(incoming: IncomingRequest): Turn[] {
  const { input } = incoming.body;
  if (typeof input === 'string') return [{ role: 'user', at: 0, parts: [{ kind: 'text', text: input }] }];
  const items = objectsAt(input, 'input');
  if (items.length === 0 && incoming.body.previous_response_id == null) {
    throw invalid('One of "input" or "previous_response_id" must be provided.', 'input', 'missing_required_parameter');
  }
  const turns: (Turn & { parts: Part[] })[] = [];
  for (const [at, item] of items.entries()) {
    checkItemId(item, at);
    if (item.type === 'reasoning') checkReasoningItem(item, items[at + 1], at, incoming);
    if (item.type === 'compaction' && item.encrypted_content !== encryptedReasoning(incoming.signer))
      throw invalid(`The encrypted content for input[${at}] could not be verified.`, null, 'invalid_encrypted_content');
    const [role, parts] = readItem(item, `input[${at}]`);
    const last = turns.at(-1);
    if (role === 'assistant' && last?.role === role) last.parts.push(...parts);
    else turns.push({ role, at, parts });
  }
  return turns;
}

function checkItemId({ type, id }: JsonObject, at: number): void {
  const prefix = ID_PREFIXES.get(type);
  if (id == null || prefix === undefined) return;
  const path = `input[${at}].id`;
  const text = shortString(id, path, 64);
  if (text.startsWith(prefix)) return;
  throw invalid(`Invalid '${path}': '${text}'. Expected an ID that begins with '${prefix}'.`, path, 'invalid_value');
}

function readItem(item: JsonObject, path: string): [Turn['role'], Part[]] {
  const callId = (): string => shortString(item.call_id, `${path}.call_id`, 64);
  switch (item.type ?? 'message') {
    case 'message': {
      const role = ROLES.get(item.role);
      if (role === undefined) throw invalid(`Invalid value for '${path}.role'.`, `${path}.role`, 'invalid_value');
      return [role, readContent(item.content, `${path}.content`, role === 'assistant' ? OUTPUT_PARTS : INPUT_PARTS)];
    }
    case 'function_call':
    case 'custom_tool_call': {
      const field = item.type === 'function_call' ? 'arguments' : 'input';
      stringAt(item[field], `${path}.${field}`);
      return ['assistant', [{ kind: 'call', id: callId(), name: toolName(item.name, `${path}.name`) }]];
    }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const text = textOf(readContent(item.output, `${path}.output`, INPUT_PARTS));
      return ['user', [{ kind: 'result', id: callId(), text }]];
    }
    case 'agent_message':
      return [
        'user',
        objectsAt(item.content, `${path}.content`).map((part, i) => readAgentPart(part, `${path}.content[${i}]`)),
      ];
    default:
      return [String(item.type).endsWith('_output') ? 'user' : 'assistant', [OTHER]];
  }
}

/** Reads a part of a message between agents. The fake provider does not encrypt, so encrypted content is plain text. */
function readAgentPart({ text, encrypted_content }: JsonObject, path: string): Part {
  return { kind: 'text', text: stringAt(text ?? encrypted_content, path) };
}

function readContent(content: unknown, path: string, types: readonly string[]): Part[] {
  if (!Array.isArray(content)) return [{ kind: 'text', text: stringAt(content, path) }];
  return objectsAt(content, path).map((part, i): Part => {
    const at = `${path}[${i}]`;
    const type = String(part.type);
    if (!types.includes(type)) {
      throw invalid(`Invalid value: '${type}'. Supported values are: '${types.join("', '")}'.`, at, 'invalid_value');
    }
    if (type.endsWith('_text')) return { kind: 'text', text: stringAt(part.text, `${at}.text`) };
    if (type !== 'input_image' && type !== 'input_file') return OTHER;
    if (typeof part.file_id === 'string') return linkedMedia(part.file_id);
    return mediaAt(stringAt(part.image_url ?? part.file_data ?? part.file_url, at), at);
  });
}

function readTools(tools: unknown, path: string, namespace?: string): Tool[] {
  return objectsAt(tools, path).flatMap((tool, i): Tool[] => {
    if (tool.type !== 'function' && tool.type !== 'custom' && tool.type !== 'namespace') return [];
    const name = toolName(tool.name, `${path}[${i}].name`);
    if (tool.type === 'namespace') return readTools(tool.tools, `${path}[${i}].tools`, name);
    return [{ name, namespace, schema: tool.parameters, freeText: tool.type === 'custom' }];
  });
}
