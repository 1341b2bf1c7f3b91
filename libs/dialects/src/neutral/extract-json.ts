import { parseJson } from '../json/json-value';

/** Returns the JSON in a text, without the code fence or the prose around it. Returns `undefined` if there is none. */
export function extractJson(text: string): string | undefined {
  const between = (start: number, end: number): string => (start < 0 || end < start ? '' : text.slice(start, end));
  const fence = text.indexOf('```');
  const opening = text.search(/[[{]/);
  const candidates = [
    text,
    fence < 0 ? '' : between(text.indexOf('\n', fence), text.lastIndexOf('```')),
    between(opening, text.lastIndexOf(text[opening] === '[' ? ']' : '}') + 1),
  ];
  return candidates.find((candidate) => parseJson(candidate) !== undefined)?.trim();
}
