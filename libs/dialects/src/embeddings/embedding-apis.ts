import type { ApiRoute, Destination } from '../destination';
import type { Input } from '../json/json-input';
import { countOf, objectOf, objectsOf, type JsonObject } from '../json/json-value';
import { googleModelName } from '../model-name';

export interface EmbeddingOptions {
  readonly dimensions: number | undefined;
  /** The purpose of the vectors, as the provider names it. */
  readonly purpose: string | undefined;
}

/** A provider's embeddings API. */
export interface EmbeddingApi {
  readonly route: ApiRoute;
  readonly maxInputs: number;
  /** The most characters in one request. */
  readonly maxLength: number;
  /** The request field that gives the purpose. */
  readonly purposeField?: string;
  write(texts: readonly string[], options: EmbeddingOptions): object;
  /** Reads a response. The token count is zero if the provider reports none. */
  read(response: JsonObject): { vectors: unknown[]; tokens: number };
}

/** Vertex accepts 20,000 tokens in a request, and in some scripts each character is a token. */
const VERTEX_MAX_LENGTH = 20_000;

export function embeddingApi({ platform, model, rules }: Destination): EmbeddingApi | undefined {
  const many = { route: 'embeddings', maxInputs: rules.embeddingBatch, maxLength: Infinity } as const;
  if (platform === 'gemini') return { ...many, ...aiStudio(googleModelName(model)) };
  if (platform === 'bedrock')
    return rules.embeddings === 'cohere' ? { ...many, ...COHERE } : { ...many, ...TITAN, maxInputs: 1 };
  if (platform !== 'vertex') return undefined;
  return rules.embeddings === 'single'
    ? { ...many, ...VERTEX_CONTENT, route: 'embed-content', maxInputs: 1 }
    : { ...many, ...VERTEX_PREDICT, maxLength: VERTEX_MAX_LENGTH };
}

export function readOptions(request: Input, { purposeField }: EmbeddingApi): EmbeddingOptions {
  return { dimensions: request.count('dimensions'), purpose: purposeField && request.string(purposeField) };
}

type Shape = Pick<EmbeddingApi, 'purposeField' | 'write' | 'read'>;

function aiStudio(model: string): Shape {
  return {
    purposeField: 'task_type',
    write: (texts, { dimensions, purpose }) => ({
      requests: texts.map((text) => ({
        model,
        content: { parts: [{ text }] },
        taskType: purpose,
        outputDimensionality: dimensions,
      })),
    }),
    read: ({ embeddings, usageMetadata }) => ({
      vectors: objectsOf(embeddings).map(({ values }) => values),
      tokens: countOf(objectOf(usageMetadata).promptTokenCount),
    }),
  };
}

const VERTEX_PREDICT: Shape = {
  purposeField: 'task_type',
  write: (texts, { dimensions, purpose }) => ({
    instances: texts.map((content) => ({ content, task_type: purpose })),
    // By default Vertex would silently truncate a long text.
    parameters: { autoTruncate: false, outputDimensionality: dimensions },
  }),
  read: ({ predictions }) => {
    const rows = objectsOf(predictions).map(({ embeddings }) => objectOf(embeddings));
    const tokens = rows.reduce((sum, { statistics }) => sum + countOf(objectOf(statistics).token_count), 0);
    return { vectors: rows.map(({ values }) => values), tokens };
  },
};

const VERTEX_CONTENT: Shape = {
  purposeField: 'task_type',
  write: ([text], { dimensions, purpose }) => ({
    content: { parts: [{ text }] },
    embedContentConfig: { taskType: purpose, outputDimensionality: dimensions, autoTruncate: false },
  }),
  read: ({ embedding, usageMetadata }) => ({
    vectors: [objectOf(embedding).values],
    tokens: countOf(objectOf(usageMetadata).promptTokenCount),
  }),
};

const TITAN: Shape = {
  write: ([inputText], { dimensions }) => ({ inputText, dimensions }),
  read: ({ embedding, inputTextTokenCount }) => ({ vectors: [embedding], tokens: countOf(inputTextTokenCount) }),
};

const COHERE: Shape = {
  purposeField: 'input_type',
  write: (texts, { dimensions, purpose = 'search_document' }) => ({
    texts,
    input_type: purpose,
    truncate: 'NONE',
    output_dimension: dimensions,
  }),
  read: ({ embeddings }) => {
    const vectors: unknown = Array.isArray(embeddings) ? embeddings : objectOf(embeddings).float;
    return { vectors: Array.isArray(vectors) ? vectors : [], tokens: 0 };
  },
};
