import { objectAt, objectsAt, stringAt, type JsonObject } from '../json-fields';
import { inlineMedia, linkedMedia } from '../media';
import { checkPairing, type PairingRules } from '../pairing';
import { OTHER, isBlank, textOf, withSystem, type Part, type Turn } from '../prompt';
import { invalid } from '../api-error';
import type { Signer } from '../signer';
import { checkReplayedSearches } from './search';

const MEDIA_TYPES = {
  image: ['image/jpeg', 'image/png', 'image/gif', 'image/webp'],
  document: ['application/pdf'],
};

/** Block types that the real API accepts and that the fake provider ignores. */
const IGNORED = /^(search_result|server_tool_use|container_upload|tool_reference|\w+_tool_result)$/;

const PAIRING_RULES: PairingRules = {
  after: 'turn',
  uniqueIds: true,
  missingResult: (ids, at) =>
    invalid(
      `messages.${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids.join(', ')}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
    ),
  orphanResult: (id, at) =>
    invalid(
      `messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
    ),
  duplicateId: (_id, at) => invalid(`messages.${at}: \`tool_use\` ids must be unique`),
};

/** Reads one request's system text and messages. With a beta header, unknown block types are accepted. */
export class MessagesReader {
  cacheMarkers = 0;

  constructor(
    private readonly signer: Signer,
    private readonly beta: boolean,
    private readonly issuer: string,
  ) {}

  read({ system, messages }: JsonObject): readonly Turn[] {
    const list = objectsAt(messages, 'messages');
    if (list.length === 0) throw invalid('messages: at least one message is required');
    const turns = list.map((message, at) => this.message(message, at, at === list.length - 1));
    checkPairing(turns, PAIRING_RULES);
    return withSystem(system == null ? [] : this.content(system, 'system'), turns);
  }

  private message({ role, content }: JsonObject, at: number, last: boolean): Turn {
    if (role !== 'user' && role !== 'assistant' && !(role === 'system' && this.beta)) {
      const hint = role === 'system' ? ' The Messages API accepts a top-level `system` parameter.' : '';
      throw invalid(`messages: Unexpected role "${String(role)}". Allowed roles are "user" or "assistant".${hint}`);
    }
    const parts = this.content(content, `messages.${at}.content`);
    const prefill = last && role === 'assistant';
    if (parts.length === 0 && !prefill) {
      throw invalid(
        `messages.${at}: all messages must have non-empty content except for the optional final assistant message`,
      );
    }
    if (prefill && /\s$/.test(textOf(parts))) {
      throw invalid('messages: final assistant content cannot end with trailing whitespace');
    }
    if (parts.some(({ kind }) => (role === 'assistant' ? kind === 'result' : kind === 'call' || kind === 'thought'))) {
      throw invalid(`messages.${at}: a block of this type cannot be in a \`${role}\` message`);
    }
    return { role, at, parts };
  }

  private content(content: unknown, path: string): Part[] {
    if (content === '') return [];
    const blocks = Array.isArray(content)
      ? objectsAt(content, path)
      : [{ type: 'text', text: stringAt(content, path) }];
    checkReplayedSearches(blocks, path, this.signer);
    const parts = blocks.map((block, i) => this.block(block, `${path}.${i}`));
    if (isBlank(parts)) {
      throw invalid(`${path}: text content blocks must contain non-whitespace text`);
    }
    return parts;
  }

  private block(block: JsonObject, path: string): Part {
    if (block.cache_control != null) this.cacheMarkers++;
    switch (block.type) {
      case 'text':
        if (block.text === '') throw invalid(`${path}: text content blocks must be non-empty`);
        return { kind: 'text', text: stringAt(block.text, `${path}.text`) };
      case 'image':
        return readSource(block, path, MEDIA_TYPES.image);
      case 'document':
        return readSource(block, path, MEDIA_TYPES.document);
      case 'tool_use':
        objectAt(block.input, `${path}.tool_use.input`);
        return {
          kind: 'call',
          id: toolId(block.id, `${path}.tool_use.id`),
          name: stringAt(block.name, `${path}.name`),
        };
      case 'tool_result': {
        const id = toolId(block.tool_use_id, `${path}.tool_result.tool_use_id`);
        return { kind: 'result', id, text: this.resultText(block.content, `${path}.content`) };
      }
      case 'thinking':
        return this.thought(block, path);
      case 'redacted_thinking':
        throw invalid(`${path}: Invalid \`data\` in \`redacted_thinking\` block`);
      default:
        if (this.beta || IGNORED.test(String(block.type))) return OTHER;
        throw invalid(
          `${path}: Input tag '${String(block.type)}' found using 'type' does not match any of the expected tags`,
        );
    }
  }

  private resultText(content: unknown, path: string): string {
    if (typeof content === 'string') return content;
    return textOf(objectsAt(content, path).map((block, i) => this.block(block, `${path}.${i}`)));
  }

  private thought({ thinking, signature, cache_control }: JsonObject, path: string): Part {
    if (cache_control != null) throw invalid(`${path}.thinking.cache_control: Extra inputs are not permitted`);
    const text = stringAt(thinking, `${path}.thinking.thinking`);
    const binding = this.signer.bindingIn(this.issuer, text, stringAt(signature, `${path}.thinking.signature`));
    if (binding !== undefined) return { kind: 'thought', binding };
    throw invalid(`${path}: Invalid \`signature\` in \`thinking\` block`);
  }
}

function toolId(value: unknown, path: string): string {
  const id = stringAt(value, path);
  if (/^[\w-]+$/.test(id)) return id;
  throw invalid(`${path}: String should match pattern '^[a-zA-Z0-9_-]+$'`);
}

function readSource(block: JsonObject, at: string, types: readonly string[]): Part {
  const path = `${at}.source`;
  const source = objectAt(block.source, path);
  if (source.type === 'url' || source.type === 'file') return linkedMedia(stringAt(source.url ?? source.file_id, path));
  if (source.type !== 'base64') return OTHER;
  const type = String(source.media_type);
  if (!types.includes(type)) throw invalid(`${path}.base64.media_type: Input should be '${types.join("', '")}'`);
  return inlineMedia(type, stringAt(source.data, `${path}.data`), path);
}
