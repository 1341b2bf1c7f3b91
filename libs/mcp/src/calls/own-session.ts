import { INPUT_ID_PREFIX, inputContext } from '../links/session-to-stateless';
import { requestError } from '../protocol/json-rpc-errors';
import type { Message } from '../protocol/message';
import type { ClientSession } from '../state/client-sessions';
import type { Mailbox } from '../state/mailbox';
import type { McpRequest } from './mcp-request';
import { cancelAddress } from './metered-calls';

export function requireSession({ client: { session } }: McpRequest): ClientSession {
  if (session !== undefined) return session;
  throw requestError(405, 'method_not_allowed', 'Without a session, only POST is served. initialize starts one.');
}

/** Takes a cancellation, or a response to the gateway's own request for input, to the replica that holds the call. */
export async function deliverToCall(
  mailbox: Mailbox,
  { client: { session } }: McpRequest,
  message: Message,
): Promise<void> {
  if (session === undefined) return;
  if (message.method === 'notifications/cancelled')
    await mailbox.send(cancelAddress(session, message.params?.get('requestId')), '');
  const id = message.id?.string;
  if (id?.startsWith(INPUT_ID_PREFIX))
    await mailbox.redeem(id.slice(INPUT_ID_PREFIX.length), inputContext(session), message.json.toString());
}
