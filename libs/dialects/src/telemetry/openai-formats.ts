import { countOf, objectOf, objectsOf, type JsonObject } from '../json/json-value';
import {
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

/** Chat Completions. It also reads the plain prompts of OpenAI's other endpoints, and the text of a completion. */
export const chatFormat: MessageFormat = {
  prompt({ messages, prompt, input, query }) {
    const plain = [prompt ?? input ?? query].flat().flatMap(textParts);
    if (messages === undefined)
      return { system: [], messages: plain.length > 0 ? [{ role: 'user', parts: plain }] : [] };
    return { system: [], messages: objectsOf(messages).map(chatMessage) };
  },
  response: ({ choices }) =>
    objectsOf(choices).map(({ message, text, finish_reason }) => ({
      role: 'assistant',
      parts: [...textParts(text), ...chatMessage(objectOf(message)).parts],
      finish: stringOf(finish_reason),
    })),
  event({ choices }, sink) {
    for (const { index, delta, text, finish_reason } of objectsOf(choices)) {
      const { content, refusal, tool_calls, function_call } = objectOf(delta);
      const choice = countOf(index);
      for (const part of [...textParts(text), ...partsOf(content, contentParts), ...textParts(refusal)])
        sink.append(choice, part.type, part);
      for (const call of objectsOf(tool_calls)) sink.append(choice, `call ${countOf(call.index)}`, chatCall(call));
      if (function_call) sink.append(choice, 'call', chatCall({ function: function_call }));
      sink.end(choice, finish_reason);
    }
  },
};

export const responsesFormat: MessageFormat = {
  prompt: ({ instructions, input }) => ({
    system: textParts(instructions),
    messages:
      typeof input === 'string' ? [{ role: 'user', parts: textParts(input) }] : objectsOf(input).flatMap(itemMessages),
  }),
  response(body) {
    const parts = objectsOf(body.output)
      .flatMap(itemMessages)
      .flatMap((message) => message.parts);
    return body.output === undefined ? [] : [{ role: 'assistant', parts, finish: finishOf(body) }];
  },
  event({ type, output_index, item, delta, response }, sink) {
    const key = `${countOf(output_index)}`;
    switch (type) {
      case 'response.output_item.added':
        for (const part of itemMessages(objectOf(item)).flatMap(({ parts }) => parts))
          if (part.type !== 'text') sink.append(0, key, part);
        return;
      case 'response.output_text.delta':
      case 'response.refusal.delta':
      case 'response.function_call_arguments.delta':
      case 'response.custom_tool_call_input.delta':
        return sink.append(0, key, { type: 'text', text: stringOf(delta) });
      case 'response.completed':
      case 'response.incomplete':
        return sink.end(0, finishOf(objectOf(response)));
    }
  },
};

function contentParts({ type, text, refusal }: JsonObject): Part[] {
  if (type === 'thinking' || type === 'redacted_thinking') return [];
  return typeof (text ?? refusal) === 'string' ? textParts(text ?? refusal) : omitted(type);
}

function chatCall(call: JsonObject): Part {
  const { name, arguments: json, input } = objectOf(call.function ?? call.custom);
  return toolCall(call.id, name, json ?? input ?? '');
}

function chatMessage({ role, content, refusal, tool_calls, function_call, tool_call_id }: JsonObject): Message {
  const parts = [...partsOf(content, contentParts), ...textParts(refusal)];
  if (role === 'tool' || role === 'function') return { role: 'tool', parts: [toolResult(tool_call_id, parts)] };
  const calls = function_call ? [{ function: function_call }] : objectsOf(tool_calls);
  return { role: stringOf(role) ?? 'user', parts: [...parts, ...calls.map(chatCall)] };
}

function itemMessages(item: JsonObject): Message[] {
  switch (item.type ?? 'message') {
    case 'message':
      return [{ role: stringOf(item.role) ?? 'user', parts: partsOf(item.content, contentParts) }];
    case 'function_call':
    case 'custom_tool_call':
      return [{ role: 'assistant', parts: [toolCall(item.call_id, item.name, item.arguments ?? item.input)] }];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [{ role: 'tool', parts: [toolResult(item.call_id, partsOf(item.output, contentParts))] }];
    case 'reasoning':
      return [];
    default:
      return [{ role: 'assistant', parts: omitted(item.type) }];
  }
}

function finishOf({ status, incomplete_details }: JsonObject): string {
  return stringOf(objectOf(incomplete_details).reason ?? status) ?? 'completed';
}
