import type { Input } from '../json/json-input';
import { isText } from '../json/source-text';
import { marked } from '../neutral/cache-markers';
import { text, type Content, type Conversation, type Text } from '../neutral/conversation';
import { wrapInput } from '../neutral/custom-tool';
import { media, readFile, readMediaUrl } from '../neutral/media';
import { decodeReasoning } from '../neutral/signed-reasoning';
import { readAgentMessage } from './read-agent-message';
import { LOCAL_SHELL, TOOL_SEARCH, readTool, toolName } from './read-tool';

/** Items that record an earlier use of a hosted tool. The model's text already reflects their results. */
const HOSTED_ITEM =
  /^(?:web_search|file_search|code_interpreter|image_generation|mcp|tool_search)_(?:call|list_tools|output)$/;

export function readItem(item: Input, conversation: Conversation): void {
  const type = item.string('type') ?? 'message';
  const call = (name: string, args: string): void =>
    conversation.add({
      role: 'assistant',
      parts: [{ type: 'call', id: item.requiredString('call_id'), name, arguments: args }],
    });
  const result = (content: Content[]): void =>
    conversation.add({
      role: 'tool',
      parts: [
        {
          type: 'result',
          callId: item.string('call_id') ?? item.string('id') ?? '',
          name: item.string('name'),
          content,
          isError: false,
        },
      ],
    });
  const offerListed = (): string[] => item.list('tools').flatMap((tool) => readTool(tool, conversation));
  switch (type) {
    case 'message':
      return readMessage(item, conversation);
    case 'agent_message':
      return readAgentMessage(item, conversation, readPart);
    case 'function_call':
      return call(toolName(item, conversation), item.string('arguments') ?? '');
    case 'custom_tool_call':
      return call(toolName(item, conversation), wrapInput(item.requiredString('input')));
    case 'local_shell_call': {
      const { command, working_directory, timeout_ms } = item.requiredObject('action').value;
      const args = { command, working_directory: working_directory ?? undefined, timeout_ms: timeout_ms ?? undefined };
      return call(conversation.toolNames.portable(LOCAL_SHELL), JSON.stringify(args));
    }
    case 'local_shell_call_output':
    case 'function_call_output':
    case 'custom_tool_call_output':
      return result(readContent(item, 'output', readPart));
    case 'reasoning': {
      const signed = decodeReasoning(item.string('encrypted_content'));
      const shown =
        signed?.text ??
        item
          .list('summary')
          .map((part) => part.string('text') ?? '')
          .join('');
      return conversation.add({ role: 'assistant', parts: [{ type: 'reasoning', text: shown, signed }] });
    }
    case 'additional_tools':
      return void offerListed();
  }
  const byClient = item.string('execution') === 'client';
  if (type === 'tool_search_call' && byClient) {
    return call(conversation.toolNames.portable(TOOL_SEARCH), item.raw('arguments')?.text ?? '{}');
  }
  if (!HOSTED_ITEM.test(type)) throw item.untranslatable('type');
  const found = type === 'tool_search_output' ? offerListed() : [];
  for (const name of found) conversation.load(name);
  if (byClient)
    result([text(found.length > 0 ? `These tools are now available: ${found.join(', ')}.` : 'No tools were found.')]);
  else conversation.dropped.add(type);
}

function readMessage(item: Input, conversation: Conversation): void {
  const role = item.oneOf('role', ['user', 'assistant', 'system', 'developer']) ?? item.missing('role');
  if (role === 'user') conversation.add({ role, parts: readContent(item, 'content', readPart) });
  else
    conversation.add({ role: role === 'assistant' ? role : 'system', parts: readContent(item, 'content', readText) });
}

function readContent<Part extends Content>(item: Input, name: string, read: (part: Input) => Part): (Part | Text)[] {
  const content = item.value[name];
  return isText(content) ? [text(content)] : item.parts(name).map((part) => marked(read(part), part));
}

function readText(part: Input): Text {
  const type = part.requiredString('type');
  if (!['input_text', 'output_text', 'text', 'refusal'].includes(type)) throw part.untranslatable('type');
  return text(part.requiredText(type === 'refusal' ? type : 'text'));
}

function readPart(part: Input): Content {
  const type = part.string('type');
  if (type === 'input_file') return readFile(part);
  if (type === 'input_audio' && part.has('audio_url')) return media('audio', readMediaUrl(part, 'audio_url'));
  if (type !== 'input_image') return readText(part);
  if (part.has('file_id') && !part.has('image_url')) throw part.untranslatable('file_id');
  return media('image', readMediaUrl(part, 'image_url'), { detail: part.string('detail') });
}
