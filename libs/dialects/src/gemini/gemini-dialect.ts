import { invalidRequest } from '@sluice/core';
import type { ClientDialect } from '../client-dialect';
import { normalizeBatchEmbed, normalizeEmbed, scanBatchEmbedRequest, scanEmbedRequest } from './gemini-embeddings';
import { geminiErrorBody, geminiErrorEvent } from './gemini-error';
import { geminiEvents } from './gemini-events';
import { scanGeminiCount, scanGeminiRequest } from './gemini-request';
import { normalizeCount, normalizeRequest } from './normalize-request';

const GENERATE = { endpoint: 'generate_content', scan: scanGeminiRequest, normalize: normalizeRequest } as const;
const COUNT = { endpoint: 'count_content_tokens', scan: scanGeminiCount, normalize: normalizeCount } as const;
const EMBED = { endpoint: 'embed_content', stream: false } as const;

/** The client side of the Gemini API. */
export const geminiDialect: ClientDialect = {
  name: 'gemini',
  endpoints: ['generate_content', 'count_content_tokens'],
  recognizes: (url) => /^(?:\/upload)?\/v1beta\b/.test(url),
  pathApi: {
    prefix: '/v1beta/models/',
    actions: [
      { ...GENERATE, suffix: ':generateContent', stream: false },
      { ...GENERATE, suffix: ':streamGenerateContent', stream: true, checkQuery: requireEvents },
      { ...COUNT, suffix: ':countTokens', stream: false },
      { ...EMBED, suffix: ':embedContent', scan: scanEmbedRequest, normalize: normalizeEmbed },
      { ...EMBED, suffix: ':batchEmbedContents', scan: scanBatchEmbedRequest, normalize: normalizeBatchEmbed },
    ],
  },
  scanRequest: scanGeminiRequest,
  layout: {
    turnsField: 'contents',
    nonTextFields: [
      'thoughtSignature|mimeType|responseMimeType|fileUri|finishReason|modelVersion|responseId|createTime',
      'thinkingLevel|taskType|modality|trafficType',
    ],
    binaryTypes: [],
    inlineFiles: ['inlineData'],
    freeMembers: { response: /\.(?:function|tool)Response$/, partMetadata: /\.parts\.\d+$/, labels: /^$/ },
    signedBlocks: [],
    freeFormPaths: [],
  },
  events: geminiEvents,
  systemPrompt: { field: 'systemInstruction', list: 'parts', item: (text) => ({ text }) },
  tokenCapField: () => 'generationConfig.maxOutputTokens',
  allowsZeroCap: false,
  errorShape: 'google',
  sharesErrorShape: ({ dialects }) => dialects[0] === 'gemini',
  errorBody: geminiErrorBody,
  errorEvent: geminiErrorEvent,
  // Google's SDKs fail at a comment line, and skip blank ones.
  heartbeat: '\n\n',
  requestIdHeader: undefined,
};

function requireEvents(query: URLSearchParams): void {
  if (query.get('alt') !== 'sse' && query.get('$alt') !== 'sse')
    throw invalidRequest('invalid_value', 'Sluice streams only server-sent events. Add "alt=sse" to the query.', 'alt');
}
