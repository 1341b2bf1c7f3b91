import { ByteList, invalidRequest } from '@sluice/core';
import { JsonFields, seek, wrongType, type Field } from '../../json/json-fields';
import { JsonReader } from '../../json/json-reader';

const GUARDED = new Set(['type', 'generate', 'store', 'stream', 'stream_id', 'input', 'previous_response_id']);

/** What the gateway needs to know about a message on a Responses WebSocket. It is plain data, for the worker thread. */
export interface ClientEvent {
  readonly type: string;
  readonly fields: readonly Field[];
  readonly previousId: string | undefined;
  readonly isStored: boolean;
  /** False for a warm-up, which only prepares the input of a later turn. */
  readonly generates: boolean;
  readonly hasInput: boolean;
  /** The ids of the tool calls in the input, and the ids that its tool results answer. */
  readonly callIds: readonly string[];
  readonly resultIds: readonly string[];
}

/** Validates a client's message as JSON, or throws a 400. */
export function readClientEvent(message: ByteList): ClientEvent {
  const reader = new JsonReader(message.join());
  const fields = JsonFields.ofRequest(reader, GUARDED);
  const valueOf = (field: Field | undefined): unknown => field && seek(reader, field).readValue();
  const input = fields.find('input');
  if (input !== undefined && !['string', 'array', 'null'].includes(input.type))
    throw wrongType(input, 'a string or an array');
  const [callIds, resultIds]: [string[], string[]] = [[], []];
  let hasInput = input?.type === 'string';
  for (let more = input?.type === 'array' && seek(reader, input).openArray(); more; more = reader.nextItem()) {
    hasInput = true;
    const { type, callId } = readItem(reader);
    if (callId !== undefined) (type.endsWith('_output') ? resultIds : callIds).push(callId);
  }
  return {
    type: valueOf(fields.required('type', 'string')) as string,
    fields: fields.list,
    previousId: (valueOf(fields.optional('previous_response_id', 'string')) as string | undefined) || undefined,
    isStored: valueOf(fields.optional('store', 'boolean')) !== false,
    generates: valueOf(fields.optional('generate', 'boolean')) !== false,
    hasInput,
    callIds,
    resultIds,
  };
}

/** Throws a 400 unless the event starts a turn that the gateway can run. */
export function checkStartsTurn({ type, fields }: ClientEvent): void {
  if (type !== 'response.create') {
    const message = `The event type "${type.slice(0, 80)}" is not supported. Send "response.create".`;
    throw invalidRequest('unsupported_event', message, 'type');
  }
  if (fields.some(({ name, type: valueType }) => name === 'stream_id' && valueType !== 'null')) {
    const message = 'A connection runs one response at a time. Leave "stream_id" out, and open more connections.';
    throw invalidRequest('unsupported_request', message, 'stream_id');
  }
}

/** Returns the event that refuses a `response.steer`. It repeats the input, so that the client can send it again. */
export function steeringRefusal(message: Buffer, { fields, previousId }: ClientEvent): string {
  const input = fields.find(({ name }) => name === 'input');
  const json = input === undefined ? '[]' : message.toString('utf8', input.valueStart, input.end);
  const error = {
    type: 'invalid_request_error',
    code: 'steering_not_supported',
    message: 'The gateway cannot steer a response. Send the input with "response.create" when the response has ended.',
  };
  const steer = `{"previous_response_id":${JSON.stringify(previousId ?? '')},"input":${json}}`;
  return `{"type":"response.steer.failed","sequence_number":0,"steer":${steer},"error":${JSON.stringify(error)}}`;
}

function readItem(reader: JsonReader): { type: string; callId: string | undefined } {
  const item = { type: '', callId: undefined as string | undefined };
  if (reader.peek() !== 'object') reader.skipValue();
  else
    for (let more = reader.openObject(); more; more = reader.nextMember()) {
      const name = reader.readName();
      const isString = reader.peek() === 'string';
      if (isString && name === 'type') item.type = reader.readString();
      else if (isString && name === 'call_id') item.callId = reader.readString() || undefined;
      else reader.skipValue();
    }
  return item;
}
