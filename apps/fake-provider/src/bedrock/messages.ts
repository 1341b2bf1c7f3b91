import { objectAt, objectsAt, optionsAt, stringAt, type JsonObject } from '../json-fields';
import { inlineMedia, linkedMedia } from '../media';
import { checkPairing, type PairingRules } from '../pairing';
import { OTHER, isBlank, withSystem, type Part, type Turn } from '../prompt';
import { invalid } from '../api-error';
import type { Signer } from '../signer';
import { identifier, modelError, violation } from './validation';

const IMAGE_FORMATS = ['gif', 'jpeg', 'png', 'webp'];
const DOCUMENT_FORMATS = ['docx', 'csv', 'html', 'txt', 'pdf', 'md', 'doc', 'xlsx', 'xls'];
const IGNORED = ['video', 'audio', 'guardContent', 'citationsContent', 'searchResult', 'toolAddition', 'toolRemoval'];

const PAIRING_RULES: PairingRules = {
  after: 'turn',
  uniqueIds: true,
  missingResult: (ids, at) =>
    invalid(`Expected toolResult blocks at messages.${at + 1}.content for the following Ids: ${ids.join(', ')}`),
  orphanResult: (id, at) =>
    invalid(`The toolResult block at messages.${at}.content has no toolUse block in the previous turn: ${id}`),
  duplicateId: (id, at) => invalid(`The toolUse blocks at messages.${at}.content contain duplicate Ids: ${id}`),
};

/** Reads one request's system text and messages. */
export class MessagesReader {
  cacheMarkers = 0;

  constructor(private readonly signer: Signer) {}

  read({ system, messages }: JsonObject): readonly Turn[] {
    const turns = objectsAt(messages, 'messages').map((message, at) => this.message(message, at));
    if (turns[0]?.role !== 'user') {
      throw invalid('A conversation must start with a user message. Try again with a conversation that does.');
    }
    if (turns.some(({ role }, at) => role === turns[at + 1]?.role)) {
      throw invalid('A conversation must alternate between user and assistant roles. Make sure it does and try again.');
    }
    checkPairing(turns, PAIRING_RULES);
    return withSystem(this.blocks(objectsAt(system, 'system'), 'system'), turns);
  }

  private message({ role, content }: JsonObject, at: number): Turn {
    if (role !== 'user' && role !== 'assistant') {
      throw violation(`messages.${at}.role`, 'satisfy enum value set: [user, assistant]');
    }
    const path = `messages.${at}.content`;
    const blocks = objectsAt(content, path);
    if (blocks.length === 0) throw invalid(`The content field in the Message object at messages.${at} is empty.`);
    if (blocks.some((block) => 'document' in block) && !blocks.some((block) => 'text' in block)) {
      throw invalid(`The messages.${at} must include a text block when it includes a document.`);
    }
    return { role, at, parts: this.blocks(blocks, path) };
  }

  private blocks(blocks: readonly JsonObject[], path: string): Part[] {
    const parts: Part[] = [];
    for (const [i, block] of blocks.entries()) {
      if (Object.keys(block).length !== 1) throw notOneKey(`${path}.${i}`);
      if (block.cachePoint != null) this.cacheMarkers++;
      else parts.push(this.block(block, `${path}.${i}`));
    }
    if (isBlank(parts)) throw blankText(`${path}.0`);
    return parts;
  }

  private block(block: JsonObject, path: string): Part {
    if (block.text != null) {
      const text = stringAt(block.text, `${path}.text`);
      if (text !== '') return { kind: 'text', text };
      throw blankText(path);
    }
    if (block.image != null) return readImage(objectAt(block.image, path), `${path}.image`);
    if (block.document != null) return readDocument(objectAt(block.document, path), `${path}.document`);
    if (block.toolUse != null) {
      const { toolUseId, name, input } = objectAt(block.toolUse, path);
      objectAt(input, `${path}.toolUse.input`);
      const id = identifier(toolUseId, `${path}.toolUse.toolUseId`);
      return { kind: 'call', id, name: identifier(name, `${path}.toolUse.name`) };
    }
    if (block.toolResult != null) return readResult(objectAt(block.toolResult, path), `${path}.toolResult`);
    if (block.reasoningContent != null) return this.thought(objectAt(block.reasoningContent, path), path);
    if (IGNORED.some((name) => name in block)) return OTHER;
    throw notOneKey(path);
  }

  private thought({ reasoningText }: JsonObject, path: string): Part {
    if (reasoningText == null) throw modelError(`${path}: Invalid \`data\` in \`redacted_thinking\` block`);
    const { text, signature } = objectAt(reasoningText, `${path}.reasoningText`);
    const binding = this.signer.bindingIn('bedrock', stringAt(text, `${path}.reasoningText.text`), String(signature));
    if (binding !== undefined) return { kind: 'thought', binding };
    throw modelError(`${path}: Invalid \`signature\` in \`thinking\` block`);
  }
}

function blankText(path: string): Error {
  return invalid(`The text field in the ContentBlock object at ${path} is blank. Add text to the text field.`);
}

function notOneKey(path: string): Error {
  return invalid(
    `ContentBlock object at ${path} must set one of the following keys: text, image, document, toolUse, toolResult, reasoningContent, cachePoint.`,
  );
}

function readResult({ toolUseId, content }: JsonObject, path: string): Part {
  if (content == null) throw violation(`${path}.content`, 'not be null');
  const texts = objectsAt(content, `${path}.content`).map((block, i) => {
    const at = `${path}.content.${i}`;
    if (block.image != null) readImage(objectAt(block.image, at), `${at}.image`);
    return block.json != null ? JSON.stringify(block.json) : stringAt(block.text ?? '', `${at}.text`);
  });
  return { kind: 'result', id: identifier(toolUseId, `${path}.toolUseId`), text: texts.join('') };
}

function readImage({ format, source }: JsonObject, path: string): Part {
  const part = readSource(source, `image/${String(format)}`, `${path}.source`);
  if (IMAGE_FORMATS.includes(String(format))) return part;
  throw violation(`${path}.format`, `satisfy enum value set: [${IMAGE_FORMATS.join(', ')}]`);
}

function readDocument({ format, name, source }: JsonObject, path: string): Part {
  if (!/^[a-zA-Z\d ()[\]-]+$/.test(stringAt(name, `${path}.name`))) {
    throw invalid(
      'The document file name can only contain alphanumeric characters, whitespace characters, hyphens, parentheses, and square brackets.',
    );
  }
  if (!DOCUMENT_FORMATS.includes(String(format))) {
    throw violation(`${path}.format`, `satisfy enum value set: [${DOCUMENT_FORMATS.join(', ')}]`);
  }
  return format === 'pdf' ? readSource(source, 'application/pdf', `${path}.source`) : OTHER;
}

/** Reads a media source, which is inline bytes or an S3 location. Bedrock does not accept web URLs. */
function readSource(source: unknown, type: string, path: string): Part {
  const { bytes, s3Location } = objectAt(source, path);
  if (bytes != null) return inlineMedia(type, stringAt(bytes, `${path}.bytes`), `${path}.bytes`);
  const { uri } = optionsAt(s3Location, `${path}.s3Location`);
  if (typeof uri === 'string' && uri.startsWith('s3://')) return linkedMedia(uri);
  throw invalid(`The source object at ${path} must set one of the following keys: bytes, s3Location (an s3:// URI).`);
}
