import { ByteList } from '@sluice/core';
import { scanChatRequest } from '../chat/chat-request';
import { scanMessagesRequest } from '../messages/messages-request';
import { scanResponsesRequest } from '../responses/responses-request';

/** 1.2 MB once decoded, and 400,000 tokens if it is read as text. */
const BASE64 = 'QUJD'.repeat(400_000);
const url = (type: string) => `data:${type};base64,${BASE64}`;
const tokens = (scan: (body: ByteList) => { estimatedInputTokens: number }, fields: object, write = JSON.stringify) =>
  Math.floor(scan(ByteList.of(Buffer.from(write({ model: 'm', ...fields })))).estimatedInputTokens / 100) * 100;
const chat = (content: unknown) => tokens(scanChatRequest, { messages: [{ role: 'user', content }] });
const messages = (part: object) => tokens(scanMessagesRequest, { messages: [{ role: 'user', content: [part] }] });
const responses = (item: object) => tokens(scanResponsesRequest, { input: [item] });
const source = (media_type: string, type = 'base64') => ({ source: { data: BASE64, media_type, type } });

test.each([
  ['a message', () => chat(url('image/png'))],
  ['a text part', () => chat([{ type: 'text', text: url('image/png') }])],
  ['a URL that is not base64', () => chat([{ image_url: { url: `data:image/png,${BASE64}` } }])],
  ["a tool's arguments", () => messages({ type: 'tool_use', input: source('image/png') })],
  ['a text document', () => messages({ type: 'document', ...source('image/png', 'text') })],
  ["a tool's result", () => responses({ type: 'function_call_output', output: url('image/png') })],
  ['a schema', () => tokens(scanChatRequest, { messages: [], tools: [{ function: { image_url: url('image/png') } }] })],
])('%s that looks like media is counted as text', (_name, count) => expect(count()).toBe(400_000));

test.each([
  ['a Chat image', 1000, () => chat([{ type: 'image_url', image_url: { url: url('image/png') } }])],
  ['a Messages image', 1000, () => messages({ type: 'image', ...source('image/jpeg') })],
  ["an image in a tool's result", 1000, () => messages({ type: 'tool_result', content: [source('image/png')] })],
  ['a Responses image', 1000, () => responses({ content: [{ image_url: url('IMAGE/PNG') }] })],
  ['a screenshot', 1000, () => responses({ output: { image_url: url('image/png') } })],
  ['a generated image', 1000, () => responses({ type: 'image_generation_call', result: BASE64 })],
  ['audio', 2400, () => chat([{ input_audio: { data: BASE64, format: 'mp3' } }])],
  ['a PDF', 37_500, () => chat([{ file: { file_data: url('application/pdf') } }])],
  ['a PDF in bare base64', 37_500, () => responses({ content: [{ file_data: `JVBERi0x${BASE64.slice(8)}` }] })],
  ['a text file', 300_000, () => chat([{ file: { file_data: url('text/plain;charset=utf-8') } }])],
  ['a text file where an image belongs', 300_000, () => responses({ content: [{ image_url: url('text/csv') }] })],
])('%s is counted by its media type', (_name, expected, count) => expect(count()).toBe(expected));

test('escaped slashes do not turn an image into text', () => {
  const fields = { input: [{ content: [{ image_url: `${url('image/png')}//` }] }] };
  expect(tokens(scanResponsesRequest, fields, (body) => JSON.stringify(body).replaceAll('/', '\\/'))).toBe(1000);
});
