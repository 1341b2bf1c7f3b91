import type { ClientDialect } from '../client-dialect';
import { hasOpenaiErrors, openaiErrorBody } from '../errors/openai-error';
import { toLatin1 } from '../latin1';
import { chatEvents } from './chat-events';
import { scanChatRequest } from './chat-request';

/** The client side of OpenAI's Chat Completions API. */
export const chatDialect: ClientDialect = {
  name: 'chat',
  endpoints: ['chat'],
  batchPath: '/chat/completions',
  scanRequest: scanChatRequest,
  layout: {
    turnsField: 'messages',
    nonTextFields: ['system_fingerprint', 'obfuscation', 'prompt_cache_key', 'modalities'],
    binaryTypes: [],
    signedBlocks: [{ type: /^reasoning\.\w+$/, path: /reasoning_details\.\d+$/, fields: /^\.(?:text|summary|data)$/ }],
    freeFormPaths: ['tools.*.function.parameters', 'functions.*.parameters', 'response_format.json_schema.schema'],
  },
  events: chatEvents,
  systemPrompt: { field: 'messages', item: (content) => ({ role: 'system', content }) },
  tokenCapField: ({ rules }) => (rules.openaiFields ? 'max_completion_tokens' : 'max_tokens'),
  allowsZeroCap: false,
  errorShape: 'openai',
  sharesErrorShape: hasOpenaiErrors,
  errorBody: openaiErrorBody,
  errorEvent: (error) => toLatin1(`data: ${openaiErrorBody(error)}\n\n`),
  heartbeat: ': keep-alive\n\n',
  requestIdHeader: undefined,
};
