import { respond, respondWithCount } from '../respond';
import type { Handler } from '../call';
import { toPlan } from '../plan';
import type { Route } from '../route';
import { cancelBatch, createBatch, retrieveBatch } from './batches';
import { readChat } from './chat-reader';
import { ChatWriter } from './chat-writer';
import { compact } from './compaction';
import { checkTokensPerMinute } from './model-checks';
import { CHAT, RESPONSES } from './dialect';
import { embeddings } from './embeddings';
import { createFile, deleteFile, fileContent, retrieveFile } from './files';
import { edits, generations, speech, transcriptions } from './media-routes';
import { readResponses } from './responses-reader';
import { ResponsesWriter } from './responses-writer';
import {
  cancelResponse,
  deleteResponse,
  inputItems,
  storeResponse,
  retrieveResponse,
  sendStored,
} from './stored-responses';
import { completions, moderations, rerank } from './text-routes';

const chat: Handler = (call, incoming) => {
  const plan = toPlan(readChat(incoming.body), incoming);
  checkTokensPerMinute(plan);
  return respond(call, plan, new ChatWriter(plan, incoming));
};

const responses: Handler = (call, incoming) => {
  const plan = toPlan(readResponses(incoming), incoming);
  const writer = new ResponsesWriter(plan, incoming);
  const stored = incoming.body.store === false ? undefined : storeResponse(incoming, plan, writer);
  return stored?.dueAt === undefined ? respond(call, plan, writer) : sendStored(call, incoming, stored);
};

const count: Handler = (call, incoming) =>
  respondWithCount(call, incoming, readResponses(incoming), (input_tokens) => ({
    object: 'response.input_tokens',
    input_tokens,
  }));

export const OPENAI_ROUTES: readonly Route[] = [
  { path: /\/chat\/completions$/, dialect: CHAT, handler: chat },
  { path: /\/embeddings$/, dialect: CHAT, handler: embeddings },
  { path: /\/responses$/, dialect: RESPONSES, handler: responses },
  { path: /\/responses\/input_tokens$/, dialect: RESPONSES, handler: count },
  { path: /\/responses\/compact$/, dialect: RESPONSES, handler: compact },
];

/**
 * OpenAI's less common routes. These routes are matched last, so that the routes used in load tests are found sooner.
 */
export const OTHER_OPENAI_ROUTES: readonly Route[] = (
  [
    ['POST', /\/completions$/, completions],
    ['POST', /\/moderations$/, moderations],
    ['POST', /\/rerank$/, rerank],
    ['POST', /\/images\/generations$/, generations],
    ['POST', /\/images\/(?:edits|variations)$/, edits],
    ['POST', /\/audio\/speech$/, speech],
    ['POST', /\/audio\/(?:transcriptions|translations)$/, transcriptions],
    ['POST', /\/files$/, createFile],
    ['GET', /\/files\/[^/]+$/, retrieveFile],
    ['GET', /\/files\/[^/]+\/content$/, fileContent],
    ['DELETE', /\/files\/[^/]+$/, deleteFile],
    ['POST', /\/batches$/, createBatch],
    ['GET', /\/batches\/[^/]+$/, retrieveBatch],
    ['POST', /\/batches\/[^/]+\/cancel$/, cancelBatch],
    ['GET', /\/responses\/[^/]+$/, retrieveResponse],
    ['GET', /\/responses\/[^/]+\/input_items$/, inputItems],
    ['POST', /\/responses\/[^/]+\/cancel$/, cancelResponse],
    ['DELETE', /\/responses\/[^/]+$/, deleteResponse],
  ] as const
).map(([method, path, handler]) => ({ method, path, handler, dialect: CHAT }));
