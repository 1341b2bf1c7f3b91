import type { Handler } from '../call';
import { stringAt, tokensIn } from '../json-fields';
import { invalid } from '../api-error';
import { respondWithVectors, dimensionsIn, vectorJson, tokensInAll } from '../vectors';
import { message, messages, modelInPath } from './proto';

const MAX_BATCH = 100;
const MAX_INSTANCES = 250;
const FIELDS = ['model', 'content', 'taskType', 'title', 'outputDimensionality', 'autoTruncate', 'embedContentConfig'];

export const batchEmbedContents: Handler = (call, incoming) => {
  const requests = messages(message(incoming.body, '', ['requests', 'model']).requests, 'requests', FIELDS);
  if (requests.length === 0) throw invalid('* BatchEmbedContentsRequest.requests: requests must not be empty');
  if (requests.length > MAX_BATCH) {
    throw invalid(`* BatchEmbedContentsRequest.requests: at most ${MAX_BATCH} requests can be in one batch`);
  }
  const model = `models/${modelInPath(incoming)}`;
  const inputs = requests.map((request, i) => {
    if (request.model !== model) throw invalid(`* BatchEmbedContentsRequest.requests[${i}].model: must be ${model}`);
    return readInput(request, `requests[${i}]`);
  });
  const rows = inputs.map(({ text, dimensions }) => `{"values":${vectorJson(text, dimensions)}}`);
  const texts = inputs.map(({ text }) => text);
  return respondWithVectors(call, incoming, texts[0], tokensInAll(texts), `{"embeddings":[${rows.join(',')}]}`);
};

export function embedContent(vertex: boolean): Handler {
  return (call, incoming) => {
    const { text, dimensions } = readInput(message(incoming.body, '', FIELDS), 'request');
    const tokens = tokensIn(text);
    const usage = vertex ? `,"usageMetadata":{"promptTokenCount":${tokens},"totalTokenCount":${tokens}}` : '';
    const body = `{"embedding":{"values":${vectorJson(text, dimensions)}}${usage}}`;
    return respondWithVectors(call, incoming, text, tokens, body);
  };
}

export const predict: Handler = (call, incoming) => {
  const { instances, parameters } = message(incoming.body, '', ['instances', 'parameters', 'labels']);
  const texts = messages(instances, 'instances').map(({ content }, i) => stringAt(content, `instances[${i}].content`));
  const max = modelInPath(incoming) === 'gemini-embedding-001' ? 1 : MAX_INSTANCES;
  if (texts.length === 0 || texts.length > max) {
    throw invalid(
      `Unable to submit request because it has a batchSize value of ${texts.length} but the supported range is from 1 (inclusive) to ${max + 1} (exclusive).`,
    );
  }
  if (texts.includes('')) throw invalid('The text content is empty.');
  const dimensions = dimensionsIn(message(parameters, 'parameters'), 'outputDimensionality');
  const rows = texts.map(
    (text) =>
      `{"embeddings":{"values":${vectorJson(text, dimensions)},"statistics":{"token_count":${tokensIn(text)},"truncated":false}}}`,
  );
  const body = `{"predictions":[${rows.join(',')}],"metadata":{"billableCharacterCount":${texts.join('').length}}}`;
  return respondWithVectors(call, incoming, texts[0], tokensInAll(texts), body);
};

function readInput(value: unknown, path: string): { text: string; dimensions: number } {
  const request = message(value, path);
  const parts = messages(message(request.content, `${path}.content`).parts, `${path}.content.parts`);
  const text = parts.map((part) => stringAt(part.text, `${path}.content.parts.text`)).join('');
  if (text === '') throw invalid('The text content is empty.');
  const config = { ...request, ...message(request.embedContentConfig, `${path}.embed_content_config`) };
  return { text, dimensions: dimensionsIn(config, 'outputDimensionality') };
}
