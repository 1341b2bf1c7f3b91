import { invalidRequest, type ByteList } from '@sluice/core';
import { JsonFields } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { isObject, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { parseKeepingRaw, writeJson } from '../json/raw-json';
import { listedItem } from './item-page';

/** The limits on a request about a conversation are the same as OpenAI's. */
const MAX_ITEMS = 20;
const MAX_METADATA_PAIRS = 16;
const MAX_METADATA_NAME = 64;
const MAX_METADATA_VALUE = 512;

/** What a request to `/conversations` says. */
export interface ConversationChange {
  readonly metadata: JsonObject | undefined;
  /** The items, as `itemLines` returns them. */
  readonly lines: string;
}

/** Reads a body that may have only the `allowed` fields. `seed` makes the ids of its items unique. */
export function readConversationChange(body: ByteList, allowed: readonly string[], seed: string): ConversationChange {
  if (body.length === 0) return { metadata: undefined, lines: '' };
  const unknown = JsonFields.ofRequest(new JsonReader(body.join()), new Set()).list.find(
    ({ name }) => !allowed.includes(name),
  );
  if (unknown !== undefined)
    throw invalidRequest('invalid_value', `The field "${unknown.name}" is not known here.`, unknown.name);
  const { metadata, items } = parseKeepingRaw(body.join().toString(), true) ?? {};
  const given = items ?? [];
  if (!Array.isArray(given) || given.length > MAX_ITEMS || !given.every(isItem))
    throw invalidRequest('invalid_value', `"items" must be a list of up to ${MAX_ITEMS} input items.`, 'items');
  return { metadata: metadata === undefined ? undefined : checkMetadata(metadata ?? {}), lines: linesOf(given, seed) };
}

/** Returns each item of the list `{"items":[...]}` as a line of JSON whose first member is its id. */
export function itemLines(list: ByteList, seed: string): string {
  return linesOf(objectsOf(parseKeepingRaw(list.join().toString())?.items), seed);
}

function linesOf(items: readonly JsonObject[], seed: string): string {
  return items
    .map((item, index) => {
      const { id, ...rest } = listedItem(item, `${seed} ${index}`);
      return writeJson(new Map([['id', id], ...Object.entries(rest)]));
    })
    .join('\n');
}

function isItem(item: unknown): item is JsonObject {
  if (!isObject(item)) return false;
  const isMessage = (item.type ?? 'message') === 'message';
  if (!isMessage) return textOf(item.type) !== '';
  const hasContent = typeof item.content === 'string' || Array.isArray(item.content);
  return hasContent && ['user', 'assistant', 'system', 'developer'].includes(textOf(item.role));
}

function checkMetadata(metadata: unknown): JsonObject {
  const fits = ([name, value]: [string, unknown]): boolean =>
    name.length <= MAX_METADATA_NAME && typeof value === 'string' && value.length <= MAX_METADATA_VALUE;
  if (isObject(metadata) && Object.keys(metadata).length <= MAX_METADATA_PAIRS && Object.entries(metadata).every(fits))
    return metadata;
  const message = `"metadata" may have ${MAX_METADATA_PAIRS} strings of ${MAX_METADATA_VALUE} characters, with names of ${MAX_METADATA_NAME}.`;
  throw invalidRequest('invalid_value', message, 'metadata');
}
