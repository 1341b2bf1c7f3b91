import { respond, respondWithCount } from '../respond';
import type { Handler } from '../call';
import type { Dialect } from '../dialect';
import { stringAt, type JsonObject } from '../json-fields';
import { toPlan, withObjectArguments } from '../plan';
import { invalid } from '../api-error';
import type { Route } from '../route';
import { AI_STUDIO, VERTEX } from './dialect';
import { batchEmbedContents, embedContent, predict } from './embeddings';
import { message } from './proto';
import { readGemini } from './reader';
import { GeminiWriter } from './writer';

function generate(stream: boolean): Handler {
  return (call, incoming) => {
    if (stream && incoming.query.get('alt') !== 'sse') throw invalid('The fake provider streams only with "alt=sse".');
    const plan = withObjectArguments(toPlan(readGemini(incoming, incoming.body, stream), incoming));
    return respond(call, plan, new GeminiWriter(plan, incoming));
  };
}

function count(unwrap: (body: JsonObject) => JsonObject): Handler {
  return (call, incoming) =>
    respondWithCount(call, incoming, readGemini(incoming, unwrap(incoming.body), false), (totalTokens) => ({
      totalTokens,
    }));
}

/** Unwraps an AI Studio count request. Any field but `contents` must be inside `generateContentRequest`. */
function studioCount(body: JsonObject): JsonObject {
  const { generateContentRequest } = message(body, '', ['model', 'contents', 'generateContentRequest']);
  if (generateContentRequest == null) return body;
  const request = message(generateContentRequest, 'generate_content_request');
  stringAt(request.model, 'generate_content_request.model');
  return request;
}

function vertexCount(body: JsonObject): JsonObject {
  return message(body, '', ['model', 'contents', 'systemInstruction', 'tools', 'generationConfig']);
}

function routes(prefix: string, dialect: Dialect, own: Record<string, Handler>): Route[] {
  const verbs = { generateContent: generate(false), streamGenerateContent: generate(true), batchEmbedContents, ...own };
  return Object.entries(verbs).map(([verb, handler]) => ({
    path: new RegExp(`${prefix}/models/[^/]+:${verb}$`),
    dialect,
    handler,
  }));
}

export const GEMINI_ROUTES: readonly Route[] = [
  ...routes('/publishers/google', VERTEX, {
    countTokens: count(vertexCount),
    embedContent: embedContent(true),
    predict,
  }),
  ...routes('', AI_STUDIO, { countTokens: count(studioCount), embedContent: embedContent(false) }),
];
