import { ByteList } from '@sluice/core';
import type { CallPlan, ParsedResponse, FormatReader } from '../client-request';
import type { RequestBody } from '../request-body';
import type { Encoding } from './vector';

/** Plans an embeddings request to Voyage, which refuses the fields and values that only OpenAI has. */
export function planVoyageEmbeddings(
  body: RequestBody,
  model: string,
  encoding: Encoding,
  reader: FormatReader,
): CallPlan {
  const { fields } = body;
  const splice = body.splice(model);
  const [dimensions, user] = [fields.find('dimensions'), fields.find('user')];
  const hasOwnDimensions = fields.find('output_dimension') !== undefined;
  if (dimensions !== undefined && !hasOwnDimensions) splice.rename(dimensions, 'output_dimension');
  const overridden = hasOwnDimensions ? dimensions : undefined;
  // Floats are Voyage's default, and have no name there.
  const format = encoding === 'float' ? fields.find('encoding_format') : undefined;
  const removed = [overridden, user, format].filter((field) => field !== undefined);
  if (removed.length > 0) splice.remove(fields, removed);
  return {
    route: 'embeddings',
    body: splice.apply(),
    dropped: [overridden && 'dimensions', user && 'user'].filter(Boolean).join(', ') || undefined,
    ...reader,
  };
}

/** Voyage reports only `total_tokens`, and OpenAI's clients also expect `prompt_tokens`. */
export function withPromptTokens(response: ParsedResponse): ParsedResponse {
  if ('failure' in response || response.usage === undefined) return response;
  const count = Buffer.from(`"prompt_tokens":${response.usage.input},`);
  const body = response.body.read((bytes) => {
    const at = bytes.lastIndexOf('"total_tokens"');
    if (at < 0 || bytes.includes('"prompt_tokens"')) return response.body;
    return ByteList.of(Buffer.concat([bytes.subarray(0, at), count, bytes.subarray(at)]));
  });
  return { ...response, body };
}
