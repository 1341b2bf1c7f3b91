import { ByteList } from '@sluice/core';
import type { ParsedResponse } from '../client-request';
import { objectsOf, parseObject } from '../json/json-value';
import type { VectorShape } from './vector';

/** Writes vectors, each a JSON array, in Google's format. */
export function writeVectors(vectors: readonly Buffer[], shape: VectorShape, tokens: number): ByteList {
  const [open, close] = shape === 'embeddings' ? ['[', ']'] : ['', ''];
  const response = new ByteList();
  for (const [i, vector] of vectors.entries()) {
    response.push(Buffer.from(`${i === 0 ? `{"${shape}":${open}` : '},'}{"values":`));
    response.push(vector);
  }
  response.push(Buffer.from(`}${close},"usageMetadata":{"promptTokenCount":${tokens}}}`));
  return response;
}

/** Rewrites a checked OpenAI response in Google's format. */
export function reshapeVectors(response: ParsedResponse, shape: VectorShape): ParsedResponse {
  if (response.failure !== undefined) return response;
  const rows = objectsOf(parseObject(response.body.join().toString())?.data);
  const vectors = rows.map(({ embedding }) => Buffer.from(JSON.stringify(embedding)));
  return { body: writeVectors(vectors, shape, response.usage?.input ?? 0), usage: response.usage };
}
