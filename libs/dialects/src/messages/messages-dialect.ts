import type { ClientDialect } from '../client-dialect';
import { toLatin1 } from '../latin1';
import { messagesErrorBody } from './messages-error';
import { messagesEvents } from './messages-events';
import { scanMessagesRequest } from './messages-request';

/** The client side of Anthropic's Messages API. */
export const messagesDialect: ClientDialect = {
  name: 'messages',
  endpoints: ['messages', 'count_tokens'],
  recognizes: (url, headers) => headers['anthropic-version'] !== undefined || /^(?:\/v1)*\/messages\b/.test(url),
  scanRequest: scanMessagesRequest,
  layout: {
    turnsField: 'messages',
    nonTextFields: ['signature', 'media_type', 'authorization_token'],
    binaryTypes: ['base64'],
    signedBlocks: [
      {
        type: /^(?:redacted_)?thinking$/,
        path: /(?:content|thinking_blocks)\.\d+$|^content_block$/,
        fields: /^\.(?:thinking|data)$/,
      },
      { type: /^compaction$/, path: /content\.\d+$|^content_block$/, fields: /^\.content$/ },
    ],
    freeFormPaths: [
      'messages.*.content.*.input',
      'tools.*.input_schema',
      'tools.*.input_examples',
      'output_format.schema',
      'output_config.format.schema',
    ],
  },
  events: messagesEvents,
  systemPrompt: { field: 'system', item: (text) => ({ type: 'text', text }) },
  tokenCapField: () => 'max_tokens',
  allowsZeroCap: true,
  errorShape: 'anthropic',
  sharesErrorShape: ({ dialects }) => dialects[0] === 'messages',
  errorBody: messagesErrorBody,
  errorEvent: (error, requestId) => toLatin1(`event: error\ndata: ${messagesErrorBody(error, requestId)}\n\n`),
  heartbeat: 'event: ping\ndata: {"type":"ping"}\n\n',
  requestIdHeader: 'request-id',
};
