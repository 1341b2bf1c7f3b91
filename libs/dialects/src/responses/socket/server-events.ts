import { ByteList } from '@sluice/core';
import type { SseEvent } from '@sluice/streaming';
import { JsonFields, seek, type Field } from '../../json/json-fields';
import { JsonReader } from '../../json/json-reader';
import { JsonSplice } from '../../json/json-splice';
import { objectOf, parseObject, textOf } from '../../json/json-value';
import { GATEWAY_ID_MARKER } from '../references';

/** The output of a response, as the next turn sends it back. */
export interface TurnOutput {
  readonly id: string;
  /** The items, as JSON with commas between them. */
  readonly items: ByteList;
  readonly callIds: readonly string[];
}

/** An `update` describes the whole response, as a `success` and a `failure` do. A `part` is any other event. */
export type EventRole = 'part' | 'update' | 'success' | 'failure' | 'error';

const ROLES: Readonly<Record<string, EventRole>> = {
  'response.created': 'update',
  'response.queued': 'update',
  'response.in_progress': 'update',
  'response.completed': 'success',
  'response.incomplete': 'success',
  'response.failed': 'failure',
  error: 'error',
};

export function roleOfEvent({ name, data }: SseEvent): EventRole {
  // Some servers do not name their events.
  const type = name || (/^\{\s*"type":\s*"([\w.]+)"/.exec(data)?.[1] ?? textOf(parseObject(data)?.type));
  return Object.hasOwn(ROLES, type) ? (ROLES[type] as EventRole) : 'part';
}

/** Makes an event's response name the turn that it continues, which the provider was never told. */
export function withPreviousId(event: Buffer, id: string): Buffer {
  const { fields } = responseIn(event);
  if (fields.list.length === 0) return event;
  const splice = new JsonSplice(ByteList.of(event));
  splice.set(fields, 'previous_response_id', JSON.stringify(id));
  return splice.apply().join();
}

/**
 * Reads the last event of a response that its provider has not stored. Reasoning with no encrypted content is left out,
 * since the provider would look for it by its id, and so are the ids of the items that would then lack their reasoning.
 * Returns nothing if a provider's response has completed with no output, as some servers omit what they have streamed.
 */
export function readTurnOutput(event: Buffer): TurnOutput | undefined {
  const { reader, fields } = responseIn(event);
  const text = (field: Field | undefined): string => (field?.type === 'string' ? seek(reader, field).readString() : '');
  const output = fields.find('output');
  const all: JsonFields[] = [];
  for (let more = output?.type === 'array' && seek(reader, output).openArray(); more; more = reader.nextItem())
    all.push(new JsonFields(reader));
  const id = text(fields.find('id'));
  if (all.length === 0 && text(fields.find('status')) === 'completed' && !id.includes(GATEWAY_ID_MARKER))
    return undefined;
  const kept = all.filter(
    (item) =>
      text(item.find('type')) !== 'reasoning' ||
      item.find('encrypted_content')?.type === 'string' ||
      text(item.find('id')).includes(GATEWAY_ID_MARKER),
  );
  const written = kept.map((item) => {
    const dropsId = kept.length < all.length && /^(?:message|\w+_call)$/.test(text(item.find('type')));
    const members = item.list.filter(({ name }) => !dropsId || name !== 'id');
    return `{${members.map(({ start, end }) => event.toString('latin1', start, end)).join()}}`;
  });
  return {
    id,
    items: ByteList.of(Buffer.from(written.join(), 'latin1')),
    callIds: kept.map((item) => text(item.find('call_id'))).filter(Boolean),
  };
}

/** Returns the error event for what HTTP would send as a status, headers and a body in OpenAI's format. */
export function socketErrorEvent(status: number, body: string, headers: readonly string[] = []): string {
  const whole = parseObject(body) ?? {};
  const given = objectOf(whole.error ?? whole);
  // The specification requires a code and a message, which a provider's own error may lack.
  const error = {
    ...given,
    type: textOf(given.type) || undefined,
    code: textOf(given.code) || textOf(given.type) || 'provider_error',
    message: textOf(given.message) || textOf(whole.error) || `The request failed with the status ${status}.`,
    param: textOf(given.param) || null,
  };
  const pairs = headers.flatMap((name, i): [string, unknown][] => (i % 2 === 0 ? [[name, headers[i + 1]]] : []));
  return JSON.stringify({ type: 'error', status, error, headers: Object.fromEntries(pairs) });
}

function responseIn(event: Buffer): { reader: JsonReader; fields: JsonFields } {
  const reader = new JsonReader(event);
  const response = new JsonFields(reader).find('response');
  return { reader, fields: new JsonFields(response?.type === 'object' ? seek(reader, response) : []) };
}
