import { invalidRequest, type ByteList, type Endpoint } from '@sluice/core';
import { JsonFields } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';
import { objectOf, objectsOf, textOf } from '../json/json-value';
import { seek } from '../request-body';
import { findTexts, readText, type TextPlace } from './find-texts';

const ANY = new Set<string>();

/** Where each dialect has its system prompt, and what one item of a list there looks like. */
const SYSTEM: Partial<Record<Endpoint, [field: string, item: (text: string) => unknown]>> = {
  chat: ['messages', (content) => ({ role: 'system', content })],
  messages: ['system', (text) => ({ type: 'text', text })],
  count_tokens: ['system', (text) => ({ type: 'text', text })],
  responses: ['instructions', (content) => ({ role: 'developer', content })],
};

/** A scanned body with `text` before its own system prompt. `undefined` if requests to this endpoint have none. */
export function withSystemPrompt(body: ByteList, endpoint: Endpoint, text: string): ByteList | undefined {
  const [name, item] = SYSTEM[endpoint] ?? (endpoint === 'completions' ? ['prompt'] : []);
  if (name === undefined) return undefined;
  const reader = new JsonReader(body.join());
  const fields = new JsonFields(reader, new Set([name]));
  const field = fields.find(name);
  const splice = new JsonSplice(body);
  const prefix = (start: number): void =>
    splice.replace(start + 1, start + 1, JSON.stringify(`${text}\n\n`).slice(1, -1));
  if (field === undefined || field.type === 'null') splice.set(fields, name, JSON.stringify(text));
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

/** Throws if the prompt is a list of token numbers, which no guardrail can read. */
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
    `A guardrail applies, and cannot read token numbers. Send "${name}" as text.`,
    name,
  );
}

/** A request whose last turn is the user's plain text, and which has no tools. */
export interface Question {
  readonly text: string;
  /** Where that text stands. */
  readonly places: readonly TextPlace[];
}

const TOOLS = /^(?:tools|functions|mcp_servers|web_search_options)$/i;

export function findQuestion(bytes: Buffer): Question | undefined {
  const reader = new JsonReader(bytes);
  const { list } = new JsonFields(reader, ANY);
  if (
    list.some(
      ({ name, type, valueStart, end }) =>
        TOOLS.test(name) && type !== 'null' && end - valueStart + Number(type === 'object') > 2,
    )
  )
    return undefined;
  const turns = list.find(({ name }) => name === 'messages' || name === 'input');
  if (turns === undefined) return undefined;
  let path = turns.name;
  if (turns.type === 'array') {
    let [count, start] = [0, 0];
    for (let more = seek(reader, turns).openArray(); more; more = reader.nextItem(), count++) {
      start = reader.at;
      reader.skipValue();
    }
    const { role, content } = objectOf(count > 0 && JSON.parse(bytes.toString('utf8', start, turns.end - 1)));
    const isPlain =
      typeof content === 'string' || objectsOf(content).every(({ type }) => /^(?:input_)?text$/.test(textOf(type)));
    if (role !== 'user' || !isPlain) return undefined;
    path += `.${count - 1}.content`;
  }
  const places = findTexts(bytes).filter(
    (place) => place.path.startsWith(path) && /^(?:\.\d+\.text)?$/.test(place.path.slice(path.length)),
  );
  const text = places.map((place) => readText(bytes, place)).join('\n');
  return text.trim() === '' ? undefined : { text, places };
}
