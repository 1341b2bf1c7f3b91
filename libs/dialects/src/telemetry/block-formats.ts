import { countOf, objectOf, objectsOf, type JsonObject } from '../json/json-value';
import {
  jsonText,
  omitted,
  partsOf,
  stringOf,
  textParts,
  toolCall,
  toolResult,
  type Message,
  type MessageFormat,
  type Part,
} from './message-format';

export const messagesFormat: MessageFormat = {
  prompt: (body) => ({ system: partsOf(body.system, claudeParts), messages: messagesOf(body.messages, claudeParts) }),
  response: ({ content, stop_reason }) => [
    { role: 'assistant', parts: partsOf(content, claudeParts), finish: stringOf(stop_reason) },
  ],
  event({ type, index, content_block, delta }, sink) {
    const key = `${countOf(index)}`;
    const { text, partial_json, stop_reason } = objectOf(delta);
    // A call starts with an empty object as its input, which the deltas replace.
    if (type === 'content_block_start')
      for (const part of claudeParts({ ...objectOf(content_block), input: '' })) sink.append(0, key, part);
    for (const part of textParts(text ?? partial_json)) sink.append(0, key, part);
    sink.end(0, stop_reason);
  },
};

export const converseFormat: MessageFormat = {
  prompt: (body) => ({
    system: partsOf(body.system, converseParts),
    messages: messagesOf(body.messages, converseParts),
  }),
  response: ({ output, stopReason }) =>
    messagesOf([objectOf(output).message], converseParts).map((message) => ({
      ...message,
      finish: stringOf(stopReason),
    })),
  event({ contentBlockIndex, start, delta, stopReason }, sink) {
    const key = `${countOf(contentBlockIndex)}`;
    const { text, toolUse } = objectOf(delta);
    for (const part of [...converseParts(objectOf(start)), ...textParts(text ?? objectOf(toolUse).input)])
      sink.append(0, key, part);
    sink.end(0, stopReason);
  },
};

export const geminiFormat: MessageFormat = {
  prompt: ({ systemInstruction, contents, content }) => ({
    system: partsOf(objectOf(systemInstruction).parts, geminiParts),
    messages: objectsOf(contents ?? [content]).map(({ role, parts }) =>
      withRole(role === 'model' ? 'assistant' : 'user', partsOf(parts, geminiParts)),
    ),
  }),
  response: ({ candidates }) =>
    objectsOf(candidates).map(({ content, finishReason }) => ({
      role: 'assistant',
      parts: partsOf(objectOf(content).parts, geminiParts),
      finish: stringOf(finishReason),
    })),
  event({ candidates }, sink) {
    for (const { index, content, finishReason } of objectsOf(candidates)) {
      for (const part of partsOf(objectOf(content).parts, geminiParts))
        sink.append(countOf(index), part.type === 'text' ? 'text' : undefined, part);
      sink.end(countOf(index), finishReason);
    }
  },
};

function messagesOf(messages: unknown, read: (block: JsonObject) => Part[]): Message[] {
  return objectsOf(messages).map(({ role, content }) => withRole(stringOf(role) ?? 'user', partsOf(content, read)));
}

/** Messages, Gemini and Converse put the results of tools in a user's message. */
function withRole(role: string, parts: Part[]): Message {
  return { role: parts.length > 0 && parts.every(({ type }) => type === 'tool_call_response') ? 'tool' : role, parts };
}

function claudeParts(block: JsonObject): Part[] {
  switch (block.type) {
    case 'text':
      return textParts(block.text);
    case 'tool_use':
    case 'server_tool_use':
    case 'mcp_tool_use':
      return [toolCall(block.id, block.name, block.input)];
    case 'tool_result':
      return [toolResult(block.tool_use_id, partsOf(block.content, resultParts))];
    case 'thinking':
    case 'redacted_thinking':
      return [];
    default:
      return omitted(block.type);
  }
}

function converseParts(block: JsonObject): Part[] {
  const [call, result] = [objectOf(block.toolUse), objectOf(block.toolResult)];
  if (block.text !== undefined) return textParts(block.text);
  if (block.toolUse) return [toolCall(call.toolUseId, call.name, call.input)];
  if (block.toolResult) return [toolResult(result.toolUseId, partsOf(result.content, resultParts))];
  const [kind] = Object.keys(block);
  return kind === undefined || kind === 'cachePoint' || kind === 'reasoningContent' ? [] : omitted(kind);
}

function resultParts(block: JsonObject): Part[] {
  const value = block.text ?? block.json;
  return value === undefined ? omitted(block.type ?? Object.keys(block)[0]) : textParts(jsonText(value));
}

function geminiParts(part: JsonObject): Part[] {
  const [call, result] = [objectOf(part.functionCall), objectOf(part.functionResponse)];
  if (part.thought === true) return [];
  if (part.text !== undefined) return textParts(part.text);
  if (part.functionCall) return [toolCall(call.id, call.name, call.args ?? {})];
  if (part.functionResponse) return [toolResult(result.id ?? result.name, objectOf(result.response))];
  const kind = Object.keys(part).find((key) => key !== 'thoughtSignature');
  return kind === undefined ? [] : omitted(kind);
}
