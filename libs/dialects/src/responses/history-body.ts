import type { ByteList } from '@sluice/core';
import { JsonFields, seek, type Field } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';
import { objectsOf, type JsonObject } from '../json/json-value';
import { parseKeepingRaw, readRaw, writeJson } from '../json/raw-json';
import { isObjectId } from '../text/object-ids';

/** The field that the gateway adds to a request whose history it has put in `input`. No provider ever gets it. */
export const EXPANSION_FIELD = '_sluice_history';

export interface Expansion {
  /** The number of items at the end of `input` that the client sent. */
  readonly added: number;
  /** The ids of the destinations that hold the history themselves, and so get only the added items. */
  readonly holders: readonly string[];
}

/** A finished response, in the parts that history keeps. */
export interface FinishedResponse {
  readonly id: string;
  /** False if the response says that its provider has not stored it. */
  readonly isStored: boolean;
  /** True if a stream has completed with no output. Some servers leave what they have streamed out of the last event. */
  readonly mayOmitOutput: boolean;
  /** The JSON of the output items, joined by commas. */
  readonly output: string;
  /** The JSON of the response without its output. */
  readonly rest: string;
}

/** Puts `earlier`, the JSON of items joined by commas, before the request's own input. */
export function withHistory(body: ByteList, earlier: string, holders: readonly string[]): ByteList {
  const { fields, items } = readInput(body);
  const splice = new JsonSplice(body);
  splice.set(fields, 'input', `[${[earlier, ...items].filter(Boolean).join()}]`);
  splice.set(fields, EXPANSION_FIELD, JSON.stringify({ added: items.length, holders } satisfies Expansion));
  return splice.apply();
}

/** Returns an expanded request as a Responses provider must get it: with its history or a reference to it, never both. */
export function withoutExpansion(body: ByteList, { added, holders }: Expansion, destinationId: string): ByteList {
  const isHolder = holders.includes(destinationId);
  const fields = new JsonFields(new JsonReader(body.join()));
  const splice = new JsonSplice(body);
  const removed = isHolder ? [EXPANSION_FIELD] : [EXPANSION_FIELD, 'previous_response_id', 'conversation'];
  splice.remove(
    fields,
    fields.list.filter(({ name }) => removed.includes(name)),
  );
  if (isHolder) splice.set(fields, 'input', `[${lastInputItems(body, added)}]`);
  return splice.apply();
}

/** Returns the JSON of a request's last `count` input items, or of all of them, joined by commas. */
export function lastInputItems(body: ByteList, count: number | undefined): string {
  const { items } = readInput(body);
  return items.slice(count === undefined ? 0 : items.length - count).join();
}

/** Replaces each input item with the JSON that `change` returns for its JSON, and adds `more` at the end. */
export function mapInputItems(body: ByteList, change: (item: string) => string, ...more: string[]): ByteList {
  const { fields, items } = readInput(body);
  const splice = new JsonSplice(body);
  splice.set(fields, 'input', `[${[...items.map(change), ...more].join()}]`);
  return splice.apply();
}

/** Reads a response's JSON, or the last text of its stream. Returns nothing if that holds no whole response. */
export function readFinishedResponse(body: ByteList, isStream: boolean): FinishedResponse | undefined {
  const text = body.join().toString();
  const response = isStream ? finalResponseIn(text) : parseKeepingRaw(text);
  if (response === undefined || !isObjectId(response.id)) return undefined;
  const output = objectsOf(response.output);
  return {
    id: response.id,
    isStored: response.store !== false,
    mayOmitOutput: isStream && output.length === 0 && response.status === 'completed',
    output: output.map(writeJson).join(),
    rest: writeJson({ ...response, output: undefined }),
  };
}

/** Returns the JSON of a user's message. */
export function userMessage(text: string): string {
  return JSON.stringify({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
}

function finalResponseIn(events: string): JsonObject | undefined {
  for (const line of events.split(/[\r\n]+/).reverse()) {
    const event = line.startsWith('data:') ? parseKeepingRaw(line.slice('data:'.length)) : undefined;
    if (event?.type === 'response.completed' || event?.type === 'response.incomplete')
      return event.response as JsonObject | undefined;
  }
  return undefined;
}

function readInput(body: ByteList): { fields: JsonFields; items: string[] } {
  const reader = new JsonReader(body.join());
  const fields = new JsonFields(reader);
  return { fields, items: itemsOf(reader, fields.find('input')) };
}

function itemsOf(reader: JsonReader, input: Field | undefined): string[] {
  if (input?.type === 'string') return [userMessage(seek(reader, input).readString())];
  if (input?.type !== 'array') return [];
  const items: string[] = [];
  for (let more = seek(reader, input).openArray(); more; more = reader.nextItem()) items.push(readRaw(reader).text);
  return items;
}
