import { seek, type Field } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import type { RequestBody } from './request-body';

export function isTrue(reader: JsonReader, field: Field | undefined): boolean {
  return field !== undefined && reader.bytes[field.valueStart] === 0x74;
}

/** Returns a top-level string. A value of another type is ignored, and left for the provider to reject. */
export function stringField(body: RequestBody, reader: JsonReader, name: string): string | undefined {
  const field = body.fields.find(name);
  return field?.type === 'string' ? body.once(name, () => seek(reader, field).readString()) : undefined;
}

export function openaiUser(body: RequestBody, reader: JsonReader): string | undefined {
  return stringField(body, reader, 'user') ?? stringField(body, reader, 'safety_identifier');
}

export function anthropicUser(body: RequestBody, reader: JsonReader): string | undefined {
  const metadata = body.fields.find('metadata');
  return metadata?.type === 'object' ? body.once('metadata', () => readUserId(seek(reader, metadata))) : undefined;
}

function readUserId(reader: JsonReader): string | undefined {
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    reader.nextByte();
    if (reader.readName() === 'user_id' && reader.peek() === 'string') return reader.readString();
    reader.skipValue();
  }
  return undefined;
}

/**
 * Returns the largest of the named token caps. Many servers accept a number in a string, and treat zero or less as no
 * cap.
 */
export function tokenCap({ fields }: RequestBody, reader: JsonReader, ...names: string[]): number | undefined {
  let largest: number | undefined;
  for (const name of names) {
    const field = fields.find(name);
    if (field?.type !== 'number' && field?.type !== 'string') continue;
    const quote = Number(field.type === 'string');
    const cap = Number(reader.bytes.toString('latin1', field.valueStart + quote, field.end - quote));
    if (!(cap > 0)) return undefined;
    largest = Math.max(Math.ceil(cap), largest ?? 0);
  }
  return largest;
}

/** Finds OpenRouter's or Anthropic's field for fallback models. The match ignores case, as some parsers do. */
export function otherModelsField({ fields }: RequestBody): string | undefined {
  return fields.list.find(({ name, type }) => type !== 'null' && /^(?:models|fallbacks)$/iu.test(name))?.name;
}
