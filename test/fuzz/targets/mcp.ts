import assert from 'node:assert/strict';
import { joinMessage } from '../../../libs/mcp/src/joined/names';
import { Message } from '../../../libs/mcp/src/protocol/message';
import { checkRoutingHeaders, routingHeaders } from '../../../libs/mcp/src/protocol/routing-headers';
import { MARKS, parsed, reshape } from '../input';
import { refusal } from '../outcomes';

export const seeds = [
  {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'é', arguments: { a: [1.5, null] }, _meta: { progressToken: 1 } },
  },
  { jsonrpc: '2.0', id: 'a', method: 'resources/read', params: { uri: 'file:///a' } },
  { jsonrpc: '2.0', id: 2, result: { content: [{ type: 'resource_link', uri: 'a:b' }], contents: [{ uri: 'c' }] } },
  { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } },
].map((message) => JSON.stringify(message));
export const words = [...MARKS, '"name"', '"Name"', '"method"', '"params"', '"error"', '"id"', '=?base64?'];

export function check(data: Buffer) {
  const bytes = reshape(data);
  const fromServer = Message.read(bytes);
  if (fromServer !== undefined) {
    joinMessage('s', fromServer);
    JSON.parse(fromServer.json.toString());
  }
  let message: Message;
  try {
    message = Message.fromClient(bytes);
  } catch (error) {
    return void refusal(error);
  }
  const sent: any = parsed(bytes.toString().replace(/^\ufeff/, ''));
  assert.equal(message.method, sent.method, 'the gateway read another method');
  if (message.method === 'tools/call' && message.name !== undefined) assert.equal(message.name, sent.params.name);
  assert.deepEqual(JSON.parse(message.json.toString()), sent, 'a relayed message changed');
  const headers = routingHeaders(message);
  assert(
    headers.every((text) => /^[ -~]*$/.test(text)),
    'a header cannot be sent',
  );
  if (message.name?.isWellFormed())
    checkRoutingHeaders({ 'mcp-method': headers[1], 'mcp-name': headers[3] }, message, true);
}
