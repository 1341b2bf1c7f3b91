import { type GatewayError, invalidRequest, newRequestId } from '@sluice/core';
import { objectOf, openaiError, parseObject, type JsonObject } from '@sluice/dialects';

/** A client's event that the gateway has to parse may be this large. Appended audio is never parsed. */
const MAX_PARSED_SIZE = 2 * 2 ** 20;
/** OpenAI has the same limit on the length of an event's id. */
const MAX_EVENT_ID_LENGTH = 512;
const HEAD_SIZE = 200;
const LEADING_TYPE = /^\{\s*"type":\s*"([\w.]+)"/;
const ESCAPED_ASCII = /\\u00[2-7]/;

export interface ClientEvent {
  /** If the event was not parsed, its type is a guess that serves only for estimates. */
  readonly type: unknown;
  /** The parsed event, which is sent in place of the message, so that a repeated key cannot mean more to the provider. */
  readonly fields?: JsonObject;
}

/** Parses a client's message only if it could start a response or change the session, however it is spelled. */
export function readClientEvent(bytes: Buffer): ClientEvent {
  const hasEscapes = bytes.includes('\\u00') && ESCAPED_ASCII.test(bytes.toString('latin1'));
  if (!hasEscapes && !bytes.includes('session.update') && !bytes.includes('response.create'))
    return { type: bytes.includes('input_audio_buffer.append') ? 'input_audio_buffer.append' : undefined };
  if (bytes.length > MAX_PARSED_SIZE)
    throw invalidRequest('event_too_large', 'An event that the gateway must read is larger than the limit of 2MiB.');
  const fields = parseObject(bytes.toString());
  if (fields === undefined) throw invalidRequest('invalid_json', 'The event is not a JSON object.');
  return { type: fields.type, fields };
}

/** Returns the id by which the provider would refuse a client's event. Throws if a refusal could not quote it. */
export function eventIdOf({ event_id: id = null }: JsonObject): string | null {
  if (id === null || (typeof id === 'string' && id.length <= MAX_EVENT_ID_LENGTH)) return id;
  const message = `"event_id" must be a string of at most ${MAX_EVENT_ID_LENGTH} characters.`;
  throw invalidRequest('invalid_value', message, 'event_id');
}

/** Throws if the settings of a session or a response refer to a stored file, which could be another tenant's. */
export function checkNoFiles({ prompt }: JsonObject): void {
  const variables = Object.values(objectOf(objectOf(prompt).variables)).flat();
  if (variables.every((variable) => (objectOf(variable).file_id ?? null) === null)) return;
  const message = 'In a realtime session, the variables of a prompt cannot have a "file_id". Send the content itself.';
  throw invalidRequest('unsupported_parameter', message, 'prompt.variables');
}

/** Returns the type of a provider's event. OpenAI writes the type first, so its events need no parsing for that. */
export function typeOfProviderEvent(bytes: Buffer): string {
  const type = LEADING_TYPE.exec(bytes.toString('latin1', 0, HEAD_SIZE))?.[1] ?? fieldsOf(bytes).type;
  return typeof type === 'string' ? type : '';
}

/** Returns the response that a delta belongs to, if the delta names it before its content, as OpenAI's do. */
export function responseIdOf(delta: Buffer): string | undefined {
  return /"response_id":\s*"([^"]+)"/.exec(delta.toString('latin1', 0, HEAD_SIZE))?.[1];
}

export function fieldsOf(bytes: Buffer): JsonObject {
  return parseObject(bytes.toString()) ?? {};
}

/** Returns a session's transcription settings, in the places where the current API and the beta have them. */
export function transcriptionsOf(session: JsonObject): JsonObject[] {
  return [objectOf(objectOf(session.audio).input).transcription, session.input_audio_transcription].map(objectOf);
}

/** Returns the token cap of a session or a response, under its current name or the beta's. */
export function tokenCapOf(settings: JsonObject): unknown {
  return settings.max_output_tokens ?? settings.max_response_output_tokens;
}

/** `causeId` is the id of the client's event that is refused. */
export function errorEvent(error: GatewayError, causeId?: unknown): string {
  const event_id = typeof causeId === 'string' ? causeId : null;
  const id = `event_${newRequestId(Date.now())}`;
  return JSON.stringify({ type: 'error', event_id: id, error: { ...openaiError(error), event_id } });
}
