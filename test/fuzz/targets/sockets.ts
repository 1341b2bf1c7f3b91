import assert from 'node:assert/strict';
import { ByteList } from '@sluice/core';
import * as responses from '../../../libs/dialects/src/responses/socket/client-event';
import * as realtime from '../../../libs/inference/src/realtime/events';
import { MARKS, json, parsed, reshape } from '../input';
import { refusal } from '../outcomes';

const input = [
  { type: 'function_call', call_id: 'c' },
  { type: 'function_call_output', call_id: 'c' },
];
export const seeds = [
  { type: 'response.create', model: 'm', store: false, generate: false, previous_response_id: 'r', input },
  { type: 'response.steer', previous_response_id: 'r', input: 'Hi' },
  { type: 'session.update', event_id: 'e', session: { prompt: { variables: { a: { file_id: null } } } } },
  { type: 'input_audio_buffer.append', audio: 'AA==' },
].map(json);
export const words = [...MARKS, '\\u002e', '\\u0065', '\\u0073', '"type":"response.create",', '"stream_id"'];

export function check(data: Buffer) {
  const bytes = reshape(data);
  const sent = parsed(bytes.toString());
  for (const read of [checkResponses, checkRealtime])
    try {
      read(bytes, sent);
    } catch (error) {
      refusal(error);
    }
}

function checkResponses(bytes: Buffer, sent: any) {
  const event = responses.readClientEvent(ByteList.of(bytes));
  assert.deepEqual(
    [event.type, event.previousId, event.isStored],
    [sent.type, sent.previous_response_id || undefined, sent.store !== false],
  );
  JSON.parse(responses.steeringRefusal(bytes, event));
}

function checkRealtime(bytes: Buffer, sent: any) {
  const { fields } = realtime.readClientEvent(bytes);
  if (['session.update', 'response.create'].includes(sent?.type))
    assert.deepEqual(fields, sent, 'an event that needs checking was not read');
  if (fields === undefined) return;
  realtime.eventIdOf(fields);
  realtime.checkNoFiles({ ...(fields.session as object) });
}
