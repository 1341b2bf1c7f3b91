import {
  isJsonObject,
  modelOf,
  objectAt,
  objectsAt,
  stringAt,
  stringsAt,
  positiveInteger,
  type JsonObject,
} from '../json-fields';
import { linkedMedia, mediaAt } from '../media';
import { checkPairing, type PairingRules } from '../pairing';
import { OTHER, textOf, type Part, type Prompt, type Tool, type Turn } from '../prompt';
import { invalid } from '../api-error';
import { checkChatModel } from './model-checks';
import { checkTemperature, readChoice, readFormat, shortString, toolName, type Unwrap } from './shared';

const PAIRING_RULES: PairingRules = {
  after: 'message',
  uniqueIds: false,
  missingResult: (ids) =>
    invalid(
      `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${ids.join(', ')}`,
      'messages',
    ),
  orphanResult: (id, at) =>
    invalid(
      `Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'. Not found: ${id}`,
      `messages.[${at}].role`,
    ),
  duplicateId: (id, at) => invalid(`Invalid parameter: duplicate tool call id '${id}'.`, `messages.[${at}].tool_calls`),
};

const nested: Unwrap = (typed, path) => objectAt(typed[String(typed.type)], `${path}.${String(typed.type)}`);

export function readChat(request: JsonObject): Prompt {
  const { messages, stop } = request;
  if (!Array.isArray(messages) || messages.length === 0 || !messages.every(isMessage)) {
    throw invalid('"messages" must be a list of one or more objects that each have a role.', 'messages');
  }
  if (request.stream_options != null && request.stream !== true) {
    throw invalid('"stream_options" needs "stream" to be true.', 'stream_options');
  }
  checkTemperature(request);
  const turns = messages.map(readMessage);
  checkPairing(turns, PAIRING_RULES);
  const prompt: Prompt = {
    model: modelOf(request),
    stream: request.stream === true,
    turns,
    tools: objectsAt(request.tools, 'tools').flatMap(readTool),
    choice: readChoice(request.tool_choice, nested),
    parallel: request.parallel_tool_calls !== false,
    reasoning: (request.reasoning_effort ?? 'none') !== 'none',
    schema: readFormat(request.response_format, 'response_format', nested),
    maxTokens: positiveInteger(request, 'max_completion_tokens', 1e9) ?? positiveInteger(request, 'max_tokens', 1e9),
    stops: typeof stop === 'string' ? [stop] : stringsAt(stop, 'stop', 4),
    choiceCount: positiveInteger(request, 'n', 16) ?? 1,
  };
  checkChatModel(request, prompt);
  return prompt;
}

function isMessage(value: unknown): value is JsonObject {
  return isJsonObject(value) && typeof value.role === 'string';
}

function readMessage(message: JsonObject, at: number): Turn {
  const { role, content } = message;
  const parts: Part[] = Array.isArray(content)
    ? content.map((part, i) => readPart(part, at, i))
    : [{ kind: 'text', text: typeof content === 'string' ? content : '' }];
  if (role === 'tool') {
    if (parts.some(({ kind }) => kind === 'media')) {
      throw invalid(`Invalid 'messages[${at}]'. Images and files are only allowed for messages with role 'user'.`);
    }
    const id = stringAt(message.tool_call_id, `messages[${at}].tool_call_id`);
    return { role: 'user', at, parts: [{ kind: 'result', id, text: textOf(parts) }] };
  }
  if (role !== 'assistant') return { role: role === 'system' || role === 'developer' ? 'system' : 'user', at, parts };
  if (message.tool_calls != null) {
    const path = `messages[${at}].tool_calls`;
    objectsAt(message.tool_calls, path).forEach((call, i) => parts.push(readCall(call, `${path}[${i}]`)));
  }
  return { role, at, parts };
}

function readPart(part: unknown, at: number, position: number): Part {
  if (!isJsonObject(part)) return OTHER;
  if (typeof part.text === 'string') return { kind: 'text', text: part.text };
  if (part.type !== 'image_url' && part.type !== 'file') return OTHER;
  const path = `messages[${at}].content[${position}]`;
  const { url, file_data, file_id } = nested(part, path);
  return typeof file_id === 'string' ? linkedMedia(file_id) : mediaAt(stringAt(url ?? file_data, path), path);
}

function readCall(call: JsonObject, path: string): Part {
  stringAt(call.type, `${path}.type`);
  const called = nested(call, path);
  if (call.type === 'function') stringAt(called.arguments, `${path}.function.arguments`);
  return { kind: 'call', id: shortString(call.id, `${path}.id`, 40), name: toolName(called.name, `${path}.name`) };
}

function readTool(tool: JsonObject, i: number): Tool[] {
  if (tool.type !== 'function') return [];
  const { name, parameters } = nested(tool, `tools[${i}]`);
  return [{ name: toolName(name, `tools[${i}].function.name`), schema: parameters }];
}
