import { EVENT_STREAM } from '@sluice/streaming';
import type { ClientDialect } from '../client-dialect';
import { checkRequest } from './check-request';
import { converseErrorBody, converseErrorEvent, exceptionName } from './converse-error';
import { converseEvents } from './converse-events';
import { scanConverseRequest } from './converse-request';

const CONVERSE = { endpoint: 'converse', scan: scanConverseRequest, normalize: checkRequest } as const;

/** The client side of Bedrock's Converse API. */
export const converseDialect: ClientDialect = {
  name: 'converse',
  endpoints: ['converse'],
  recognizes: (url) => /^\/model\/[^?]+\/(?:converse|invoke|count-tokens)/.test(url),
  pathApi: {
    prefix: '/model/',
    escapesModel: true,
    actions: [
      { ...CONVERSE, suffix: '/converse', stream: false },
      { ...CONVERSE, suffix: '/converse-stream', stream: true },
    ],
  },
  scanRequest: scanConverseRequest,
  layout: {
    turnsField: 'messages',
    nonTextFields: ['toolUseId', 'redactedContent', 'stopReason'],
    binaryTypes: [],
    fileBlocks: {
      names: ['document', 'image', 'video', 'audio'],
      path: /^(?:messages\.\d+\.content|system)\.\d+\.(?:toolResult\.content\.\d+\.|guardContent\.)?\w+$/,
    },
    freeMembers: {
      input: /\.toolUse$/,
      json: /\.toolResult\.content\.\d+$/,
      requestMetadata: /^$/,
      promptVariables: /^$/,
    },
    signedBlocks: [
      {
        type: /^$/,
        path: /^(?:messages\.\d+|output\.message)\.content\.\d+\.reasoningContent\.reasoningText$/,
        fields: /^\.text$/,
      },
    ],
    freeFormPaths: [],
  },
  events: converseEvents,
  streamEncoding: EVENT_STREAM,
  systemPrompt: { field: 'system', isAlwaysArray: true, item: (text) => ({ text }) },
  tokenCapField: () => 'inferenceConfig.maxTokens',
  allowsZeroCap: false,
  errorShape: 'aws',
  // Bedrock's own error is only a message, which the gateway's error quotes.
  sharesErrorShape: () => false,
  errorBody: converseErrorBody,
  errorHeader: (error) => ['x-amzn-errortype', exceptionName(error)],
  errorEvent: converseErrorEvent,
  // The SDKs skip an event of a type that they do not know.
  heartbeat: 'event: ping\ndata: {}\n\n',
  requestIdHeader: 'x-amzn-requestid',
};
