import { BODY_LAYOUTS } from '../client-dialects';
import { JsonFields, seek } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { findTexts } from './find-texts';
import { readText, type TextLocation } from './text-location';

/**
 * The last turn of a request that has no tools, if that turn is the user's plain text. The semantic cache compares
 * questions.
 */
export interface Question {
  readonly text: string;
  /** The locations of the text in the body. */
  readonly locations: readonly TextLocation[];
}

const TOOLS = /^(?:tools|toolConfig|functions|mcp_servers|web_search_options)$/i;

/** A part either states its type, or has nothing but its text. */
function isTextPart(part: JsonObject): boolean {
  return /^(?:input_)?text$/.test(textOf(part.type)) || Object.keys(part).join() === 'text';
}

export function findQuestion(bytes: Buffer): Question | undefined {
  const reader = new JsonReader(bytes);
  const { list } = new JsonFields(reader);
  if (
    list.some(
      ({ name, type, valueStart, end }) =>
        TOOLS.test(name) && type !== 'null' && end - valueStart + Number(type === 'object') > 2,
    )
  )
    return undefined;
  const turns = list.find(({ name }) => BODY_LAYOUTS.some(({ turnsField }) => turnsField === name));
  if (turns === undefined) return undefined;
  let path = turns.name;
  if (turns.type === 'array') {
    let [count, start] = [0, 0];
    for (let more = seek(reader, turns).openArray(); more; more = reader.nextItem(), count++) {
      start = reader.at;
      reader.skipValue();
    }
    const turn = objectOf(count > 0 && JSON.parse(bytes.toString('utf8', start, turns.end - 1)));
    const field = turn.content === undefined ? 'parts' : 'content';
    const { role = field === 'parts' ? 'user' : undefined, [field]: content } = turn;
    const isPlain = typeof content === 'string' || objectsOf(content).every(isTextPart);
    if (role !== 'user' || !isPlain) return undefined;
    path += `.${count - 1}.${field}`;
  }
  const locations = findTexts(bytes).filter(
    (location) => location.path.startsWith(path) && /^(?:\.\d+\.text)?$/.test(location.path.slice(path.length)),
  );
  const text = locations.map((location) => readText(bytes, location)).join('\n');
  return text.trim() === '' ? undefined : { text, locations };
}
