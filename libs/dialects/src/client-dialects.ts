import type { Endpoint, RequestHeaders } from '@sluice/core';
import { chatDialect } from './chat/chat-dialect';
import type { ClientDialect } from './client-dialect';
import { converseDialect } from './converse/converse-dialect';
import type { ClientDialectName } from './destination';
import { geminiDialect } from './gemini/gemini-dialect';
import { messagesDialect } from './messages/messages-dialect';
import { responsesDialect } from './responses/responses-dialect';

export const CLIENT_DIALECTS: Readonly<Record<ClientDialectName, ClientDialect>> = {
  chat: chatDialect,
  responses: responsesDialect,
  messages: messagesDialect,
  gemini: geminiDialect,
  converse: converseDialect,
};

const DIALECTS = Object.values(CLIENT_DIALECTS);

export const BODY_LAYOUTS = DIALECTS.map(({ layout }) => layout);

/** Returns the dialect in which to write an error for a request that matches no route. */
export function dialectOfRequest(url: string, headers: RequestHeaders): ClientDialect {
  return DIALECTS.find((dialect) => dialect.recognizes?.(url, headers)) ?? chatDialect;
}

/** Returns the dialect of an endpoint's bodies, or `undefined` for an endpoint with its own format, such as embeddings. */
export function bodyDialectOf(endpoint: Endpoint): ClientDialect | undefined {
  return DIALECTS.find(({ endpoints }) => endpoints.includes(endpoint));
}
