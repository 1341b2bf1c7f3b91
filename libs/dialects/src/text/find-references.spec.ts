import { ByteList } from '@sluice/core';
import { scanChatRequest } from '../chat/chat-request';
import { scanResponsesRequest } from '../responses/responses-request';
import { findReferences } from './find-references';
import { MAX_REFERENCES } from './object-ids';

const bytes = (fields: object) => Buffer.from(JSON.stringify({ model: 'm', ...fields }));
const FILE = { type: 'input_file', file_id: 'file-1' };

test.each(['input', 'schema', 'metadata', 'parameters', 'arguments', 'input_schema', '*'])(
  'a file in a prompt variable named %s is found',
  (name) => expect(findReferences(bytes({ prompt: { variables: { [name]: FILE } } }))).toEqual(['file-1']),
);

test.each([
  { input: { content: [FILE] } },
  { input: [{ content: [{ input: FILE }] }] },
  { tools: [{ type: 'code_interpreter', container: { file_ids: ['file-1'] } }] },
  { file_ids: ['file-1'] },
  { input: [{ FILE_ID: 'file-1' }] },
])('the file in %j is found', (fields) => {
  expect(findReferences(bytes(fields))).toEqual(['file-1']);
  expect(scanChatRequest(ByteList.of(bytes({ messages: [], ...fields }))).mayReferToObjects).toBe(true);
});

test.each([
  { metadata: FILE },
  { messages: [{ content: [{ type: 'tool_use', input: FILE }] }] },
  { tools: [{ function: { parameters: { default: FILE } } }] },
  { text: { format: { schema: { examples: [FILE] } } } },
])("a tool's own field in %j is no reference", (fields) => expect(findReferences(bytes(fields))).toEqual([]));

test('the search stops at the limit, before the rest of the body is read', () => {
  const start = `{"file_ids":[${'"f",'.repeat(MAX_REFERENCES)}`;
  expect(findReferences(Buffer.from(`${start}null]}`))).toEqual(['f']);
  expect(() => findReferences(Buffer.from(`${start}"f", not JSON`))).toThrow('limit of 10000');
  const input = Array(MAX_REFERENCES + 1).fill({ type: 'item_reference', id: 'a' });
  expect(() => scanResponsesRequest(ByteList.of(bytes({ input })))).toThrow('limit of 10000');
});
