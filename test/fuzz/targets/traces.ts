import assert from 'node:assert/strict';
import { ByteList } from '@sluice/core';
import { StreamedOutput, traceInput, traceOutput } from '../../../libs/dialects/src/telemetry/trace-messages';
import { MARKS, dice, isRecord, json, parsed, reshape } from '../input';
import { PATH_REQUESTS } from '../seeds/path-requests';
import { REQUESTS } from '../seeds/requests';

const call = { index: 0, id: 'c', function: { name: 'f', arguments: '{"a":1}' } };
const message = { content: 'Hi', tool_calls: [call] };
const responses = [
  { choices: [{ index: 0, message, delta: message, finish_reason: 'stop' }] },
  {
    type: 'content_block_delta',
    index: 0,
    delta: { type: 'text_delta', text: 'Hi' },
    content: [{ type: 'text', text: 'Hi' }],
  },
  {
    type: 'response.output_text.delta',
    delta: 'Hi',
    output: [{ type: 'function_call', call_id: 'c', arguments: '{}' }],
  },
  {
    candidates: [
      { content: { parts: [{ text: 'Hi' }, { functionCall: { name: 'f', args: {} } }] }, finishReason: 'STOP' },
    ],
  },
  { output: { message: { content: [{ toolUse: { toolUseId: 'c', name: 'f', input: {} } }] } }, stopReason: 'tool_use' },
];
export const seeds = [...REQUESTS, ...PATH_REQUESTS, ...responses.map(json)];
export const words = MARKS;

export function check(data: Buffer) {
  const bytes = reshape(data);
  const event = parsed(bytes.toString());
  const maxSize = 1024 + dice(data)(1024);
  for (const endpoint of ['chat', 'responses', 'messages', 'generate_content', 'converse'] as const) {
    const { system, input } = traceInput(ByteList.of(bytes), endpoint, maxSize);
    const streamed = new StreamedOutput(endpoint, maxSize);
    if (isRecord(event)) for (let i = 0; i < 3; i++) streamed.add(event);
    const outputs = [traceOutput(ByteList.of(bytes), endpoint, maxSize), streamed.finish()].map(({ output }) => output);
    for (const attribute of [system, input, ...outputs].filter((text) => text !== undefined)) {
      assert(Array.isArray(parsed(attribute)), 'an attribute is not a JSON list');
      assert(Buffer.byteLength(attribute) <= maxSize, 'an attribute is over its size');
    }
  }
}
