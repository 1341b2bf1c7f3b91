import type { Call } from '../call';
import { modelOf, tokensIn } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { invalid } from '../api-error';
import { respondWithVectors, dimensionsIn, vectorJson } from '../vectors';

const MAX_INPUTS = 2048;

type Input = string | readonly number[];

export function embeddings(call: Call, incoming: IncomingRequest): Promise<void> | void {
  const request = incoming.body;
  const inputs = readInputs(request.input);
  const model = modelOf(request);
  const dimensions = dimensionsIn(request, 'dimensions');
  const encoding = request.encoding_format ?? 'float';
  if (encoding !== 'float' && encoding !== 'base64') {
    throw invalid('"encoding_format" must be "float" or "base64".', 'encoding_format');
  }

  const tokens = inputs.reduce((sum, input) => sum + (typeof input === 'string' ? tokensIn(input) : input.length), 0);
  const rows = inputs.map(
    (input, index) =>
      `{"object":"embedding","index":${index},"embedding":${vectorJson(String(input), dimensions, encoding)}}`,
  );
  const usage = `{"prompt_tokens":${tokens},"total_tokens":${tokens}}`;
  const body = `{"object":"list","data":[${rows.join(',')}],"model":${JSON.stringify(model)},"usage":${usage}}`;
  return respondWithVectors(call, incoming, String(inputs[0]), tokens, body);
}

function readInputs(input: unknown): Input[] {
  const inputs: unknown[] = Array.isArray(input) && typeof input[0] !== 'number' ? input : [input];
  if (inputs.length > 0 && inputs.length <= MAX_INPUTS && inputs.every(isInput)) return inputs;
  throw invalid(`"input" must be 1 to ${MAX_INPUTS} texts or token lists, none of them empty.`, 'input');
}

function isInput(value: unknown): value is Input {
  return typeof value === 'string'
    ? value !== ''
    : Array.isArray(value) && value.length > 0 && value.every(Number.isInteger);
}
