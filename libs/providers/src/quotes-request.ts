import type { ByteList } from '@sluice/core';
import { isObject, parseJson } from '@sluice/dialects';

/** A larger body would hold the event loop while it was searched. */
const MAX_BODY_SIZE = 2 ** 20;
/** Any shared run of `PIECE_LENGTH + PIECE_STEP - 1` characters contains a whole piece. */
const PIECE_LENGTH = 20;
const PIECE_STEP = 5;
const MIN_VALUE_LENGTH = 6;

/** Matches values such as a role or a tool choice, which a provider's own sentences also contain. */
const KEYWORD = /^[a-z_]+$/;
/** Providers link to their docs, and so do the system prompts of their own agents. */
const LINK = /https?:\/\/\S+/g;

/**
 * Returns true if `message` repeats one of the request's strings, or a long run of one, or if the request is too large
 * to search. The name of the provider's model does not count.
 */
export function quotesRequest(message: string, body: ByteList, model: string): boolean {
  if (body.length > MAX_BODY_SIZE) return true;
  const text = body.read(String);
  const values = stringsIn(parseJson(text) ?? text);
  const said = message.replaceAll(model, '\0');
  if (values.some((value) => value.length >= MIN_VALUE_LENGTH && said.includes(value) && !KEYWORD.test(value)))
    return true;
  const [all, sentences] = [values.join('\n'), said.replace(LINK, '\0')];
  for (let end = PIECE_LENGTH; end <= sentences.length; end += PIECE_STEP)
    if (all.includes(sentences.slice(end - PIECE_LENGTH, end))) return true;
  return false;
}

function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === 'string') found.push(value.trim());
  else if (Array.isArray(value)) for (const item of value) stringsIn(item, found);
  else if (isObject(value)) for (const name in value) if (name !== 'model') stringsIn(value[name], found);
  return found;
}
