import { ByteList, invalidRequest } from '@sluice/core';
import type { CallPlan, ParsedResponse, FormatReader } from '../client-request';
import { isObject, objectsOf, parseObject, type JsonObject } from '../json/json-value';

/** The fields of Cohere's rerank request that Voyage has no equivalent for. */
const REFUSED = ['rank_fields', 'max_chunks_per_doc', 'max_tokens_per_doc', 'priority', 'user'];

/** Plans a rerank at Voyage. Clients send and read Cohere's format, and Voyage's own field names also work. */
export function planVoyageRerank(
  { top_n: topN, documents, ...request }: JsonObject,
  model: string,
  reader: FormatReader,
): CallPlan {
  const dropped = REFUSED.filter((name) => request[name] != null);
  const sent = {
    ...Object.fromEntries(Object.entries(request).filter(([name]) => !REFUSED.includes(name))),
    model,
    documents: Array.isArray(documents) ? documents.map(documentText) : documents,
    top_k: request.top_k ?? topN ?? undefined,
  };
  return {
    route: 'other',
    http: { method: 'POST', path: '/rerank' },
    body: encode(sent),
    rewritten: true,
    dropped: dropped.join(', ') || undefined,
    ...reader,
  };
}

function documentText(document: unknown): string {
  const text = isObject(document) ? document.text : document;
  if (typeof text === 'string') return text;
  throw invalidRequest('invalid_value', 'Each document must be a string, or an object with a "text".', 'documents');
}

/** Adds Cohere's `results` beside Voyage's `data`, so that the clients of both can read the response. */
export function withResults(parsed: ParsedResponse): ParsedResponse {
  if ('failure' in parsed) return parsed;
  const response = parseObject(parsed.body.read((bytes) => bytes.toString()));
  const results = objectsOf(response?.data).map(({ document, ...result }) => ({
    ...result,
    document: typeof document === 'string' ? { text: document } : undefined,
  }));
  return { ...parsed, body: encode({ results, ...response }) };
}

function encode(value: object): ByteList {
  return ByteList.of(Buffer.from(JSON.stringify(value)));
}
