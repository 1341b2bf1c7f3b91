import { chatProvider } from './chat/chat-provider';
import { converseProvider } from './converse/converse-provider';
import type { ProviderDialectName } from './destination';
import { geminiProvider } from './gemini/gemini-provider';
import { messagesProvider } from './messages/messages-provider';
import type { ProviderDialect } from './neutral/codecs';
import { responsesProvider } from './responses/responses-provider';

export const PROVIDER_DIALECTS: Readonly<Record<ProviderDialectName, ProviderDialect>> = {
  chat: chatProvider,
  responses: responsesProvider,
  messages: messagesProvider,
  gemini: geminiProvider,
  converse: converseProvider,
};
