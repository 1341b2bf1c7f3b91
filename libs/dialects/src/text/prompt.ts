import { invalidRequest, type ByteList, type Endpoint } from '@sluice/core';
import type { SystemPromptFormat } from '../client-dialect';
import { bodyDialectOf } from '../client-dialects';
import { JsonFields, seek } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';

/** The legacy Completions endpoint has no system prompt, so the text goes at the start of each prompt. */
const COMPLETIONS: SystemPromptFormat = { field: 'prompt' };

/**
 * Returns a scanned body with `text` before its own system prompt, or `undefined` if the endpoint has no system prompt.
 */
export function withSystemPrompt(body: ByteList, endpoint: Endpoint, text: string): ByteList | undefined {
  const format = endpoint === 'completions' ? COMPLETIONS : bodyDialectOf(endpoint)?.systemPrompt;
  if (format === undefined) return undefined;
  const { field: name, list, item } = format;
  const reader = new JsonReader(body.join());
  const fields = new JsonFields(reader, new Set([name]));
  const holder = list === undefined ? undefined : fields.optional(name, 'object');
  const field =
    list === undefined ? fields.find(name) : holder && new JsonFields(seek(reader, holder)).optional(list, 'array');
  const splice = new JsonSplice(body);
  const prefix = (start: number): void =>
    splice.replace(start + 1, start + 1, JSON.stringify(`${text}\n\n`).slice(1, -1));
  // A Responses body on the Chat route has no `messages`, and that field cannot be a string.
  const plain = format.isAlwaysArray || name === 'messages' ? [item?.(text)] : text;
  const alone = list === undefined ? plain : { [list]: [item?.(text)] };
  if (field === undefined || field.type === 'null') splice.set(fields, name, JSON.stringify(alone));
  else if (field.type === 'string') prefix(field.valueStart);
  else if (field.type !== 'array')
    throw invalidRequest('invalid_type', `"${name}" must be a string or an array.`, name);
  else if (item !== undefined) {
    const comma = seek(reader, field).openArray() ? ',' : '';
    splice.replace(field.valueStart + 1, field.valueStart + 1, JSON.stringify(item(text)) + comma);
  } else {
    for (let more = seek(reader, field).openArray(); more; more = reader.nextItem()) {
      if (reader.peek() !== 'string') throw tokensUnreadable(name);
      prefix(reader.at);
      reader.skipValue();
    }
  }
  return splice.apply();
}

/** Throws if the prompt is a list of token ids, which no guardrail can read. */
export function checkNotTokenised(bytes: Buffer): void {
  const reader = new JsonReader(bytes);
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    if (reader.peek() !== 'array' || !/^(?:input|prompt)$/i.test(name)) reader.skipValue();
    else {
      for (let more = reader.openArray(); more; more = reader.nextItem()) {
        const type = reader.peek();
        if (type === 'number' || type === 'array') throw tokensUnreadable(name);
        reader.skipValue();
      }
    }
  }
}

function tokensUnreadable(name: string): Error {
  return invalidRequest(
    'guardrail_cannot_check',
    `A guardrail applies, and cannot read token ids. Send "${name}" as text.`,
    name,
  );
}
