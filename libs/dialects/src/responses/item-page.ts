import { hash } from 'node:crypto';
import { ByteList, invalidRequest } from '@sluice/core';
import { objectsOf, textOf, type JsonObject } from '../json/json-value';
import { parseKeepingRaw, writeJson } from '../json/raw-json';
import { GATEWAY_ID_MARKER } from './references';

export interface ItemQuery {
  readonly limit: number;
  readonly ascending: boolean;
  /** The id of the item after which the page starts. */
  readonly after: string | undefined;
}

/** Returns one page of the list `{"items":[...]}`. An item that has no id gets one from its position and content. */
export function itemPage(list: ByteList, { limit, ascending, after }: ItemQuery): ByteList {
  const items = objectsOf(parseKeepingRaw(list.join().toString())?.items).map((item, index) =>
    listedItem(item, String(index)),
  );
  if (!ascending) items.reverse();
  const start = after === undefined ? 0 : items.findLastIndex(({ id }) => id === after) + 1;
  if (after !== undefined && start === 0)
    throw invalidRequest('invalid_value', '"after" is not the id of an item in this list.', 'after');
  const data = items.slice(start, start + limit);
  const ends = { first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
  return ByteList.of(Buffer.from(writeJson({ object: 'list', data, ...ends, has_more: start + limit < items.length })));
}

/** Returns an item in the form in which lists show it. `position` tells it from an equal item that has no id either. */
export function listedItem(item: JsonObject, position: string): JsonObject {
  const type = textOf(item.type) || 'message';
  const digest = (): string => hash('sha256', `${position} ${writeJson(item)}`).slice(0, 32);
  const id = textOf(item.id) || `${type === 'message' ? 'msg' : 'item'}${GATEWAY_ID_MARKER}${digest()}`;
  if (type !== 'message') return { ...item, id };
  const { role, content: text } = item;
  const part = role === 'assistant' ? { type: 'output_text', text, annotations: [] } : { type: 'input_text', text };
  return { status: 'completed', ...item, id, type, content: typeof text === 'string' ? [part] : text };
}
