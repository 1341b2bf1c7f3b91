import type { Handler } from '../call';
import { stringAt, stringsAt, tokensIn } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { invalid } from '../api-error';
import { respondWithVectors, dimensionsIn, vectorJson, tokensInAll } from '../vectors';
import { modelInPath } from './reader';
import { checkKeys } from './validation';

const MAX_TEXTS = 96;
const INPUT_TYPES = ['search_document', 'search_query', 'classification', 'clustering'];

interface EmbeddingResult {
  readonly texts: readonly string[];
  readonly body: string;
}

/** Handles InvokeModel for embeddings. Any model that is not Cohere's is treated as Titan. */
export const invoke: Handler = (call, incoming) => {
  const { texts, body } = modelInPath(incoming).includes('cohere') ? cohere(incoming) : titan(incoming);
  const tokens = tokensInAll(texts);
  call.setHeader('x-amzn-bedrock-input-token-count', tokens);
  return respondWithVectors(call, incoming, texts[0], tokens, body);
};

function titan({ body }: IncomingRequest): EmbeddingResult {
  checkKeys(body, ['inputText', 'dimensions', 'normalize', 'embeddingTypes']);
  const text = stringAt(body.inputText, 'inputText');
  if (text === '') throw invalid('Malformed input request: #/inputText: expected minLength: 1, actual: 0');
  const vector = vectorJson(text, dimensionsIn(body, 'dimensions'));
  return {
    texts: [text],
    body: `{"embedding":${vector},"embeddingsByType":{"float":${vector}},"inputTextTokenCount":${tokensIn(text)}}`,
  };
}

function cohere({ body, digest }: IncomingRequest): EmbeddingResult {
  checkKeys(body, ['texts', 'input_type', 'truncate', 'embedding_types', 'output_dimension', 'max_tokens']);
  const texts = stringsAt(body.texts, 'texts', MAX_TEXTS);
  if (texts.length === 0) throw invalid('Malformed input request: #: required key [texts] not found');
  if (!INPUT_TYPES.includes(String(body.input_type))) {
    throw invalid(`Malformed input request: #: required key [input_type] must be one of ${INPUT_TYPES.join(', ')}`);
  }
  const types = stringsAt(body.embedding_types, 'embedding_types');
  if (types.some((type) => type !== 'float')) throw invalid('The fake provider has only "float" embeddings.');
  const dimensions = dimensionsIn(body, 'output_dimension');
  const rows = `[${texts.map((text) => vectorJson(text, dimensions)).join(',')}]`;
  const embeddings =
    types.length === 0
      ? `"embeddings":${rows},"response_type":"embeddings_floats"`
      : `"embeddings":{"float":${rows}},"response_type":"embeddings_by_type"`;
  return { texts, body: `{"id":"${digest.slice(0, 32)}",${embeddings},"texts":${JSON.stringify(texts)}}` };
}
