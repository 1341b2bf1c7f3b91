import type { RequestHeaders } from '@sluice/core';

/** The headers that name a conversation for Sluice, Claude Code, Codex (two spellings), OpenRouter and Open WebUI. */
const HEADERS = [
  'x-sluice-conversation',
  'x-claude-code-session-id',
  'session-id',
  'session_id',
  'x-session-id',
  'x-openwebui-chat-id',
];

const MAX_LENGTH = 256;

/** Returns the client's id for the conversation that a request belongs to. */
export function conversationKey(headers: RequestHeaders, fromBody: string | undefined): string | undefined {
  const key = HEADERS.map((name) => headers[name]).find(Boolean) ?? fromBody;
  return key ? key.toString().slice(0, MAX_LENGTH) : undefined;
}
