import type { Call, Handler } from '../call';
import { modelOf, stringAt, tokensIn, type JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { invalid } from '../api-error';
import { words } from '../tokens';
import { fileIn, readForm } from './forms';
import { sendSimpleResponse } from './simple-response';

const TOKENS_PER_IMAGE = 272;
const BYTES_PER_SECOND = 1000;

/**
 * Responds with images whose bytes are the text of `description`. As at OpenAI, only `dall-e` models report no usage.
 */
function images(
  call: Call,
  incoming: IncomingRequest,
  kind: string,
  request: JsonObject,
  description: string,
): Promise<void> | void {
  const count = Number(request.n ?? 1);
  if (!(count >= 1 && count <= 10)) throw invalid('"n" must be from 1 to 10.', 'n');
  const b64_json = Buffer.from(description).toString('base64');
  const [input_tokens, output_tokens] = [tokensIn(description), count * TOKENS_PER_IMAGE];
  const isCounted = !modelOf(request).startsWith('dall-e');
  const usage = isCounted ? { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens } : undefined;
  const tokens = isCounted ? ([input_tokens, output_tokens] as const) : undefined;
  if (request.stream !== true && request.stream !== 'true')
    return sendSimpleResponse(call, incoming, description, {
      json: { created: 1_700_000_000, data: Array(count).fill({ b64_json }), usage },
      tokens,
    });
  const events = [
    { type: `${kind}.partial_image`, b64_json, partial_image_index: 0 },
    { type: `${kind}.completed`, b64_json, usage },
  ];
  return sendSimpleResponse(call, incoming, description, { events, tokens });
}

export const generations: Handler = (call, incoming) =>
  images(call, incoming, 'image_generation', incoming.body, stringAt(incoming.body.prompt, 'prompt'));

export const edits: Handler = async (call, incoming) => {
  const form = await readForm(incoming);
  fileIn(form, 'image');
  const files = form.files.map(({ field, name, bytes }) => `${field}=${name}:${bytes.length}`);
  return images(call, incoming, 'image_edit', form.fields, [form.fields.prompt ?? [], files].flat().join(' '));
};

/** Handles text to speech. The audio is the input's own bytes, sent one word at a time. */
export const speech: Handler = (call, incoming) => {
  const input = stringAt(incoming.body.input, 'input');
  const chunks = words(input) as string[];
  modelOf(incoming.body);
  if (incoming.body.stream_format !== 'sse')
    return sendSimpleResponse(call, incoming, input, { contentType: 'audio/mpeg', chunks });
  const usage = {
    input_tokens: tokensIn(input),
    output_tokens: chunks.length,
    total_tokens: tokensIn(input) + chunks.length,
  };
  const deltas = chunks.map((chunk) => ({ type: 'speech.audio.delta', audio: Buffer.from(chunk).toString('base64') }));
  return sendSimpleResponse(call, incoming, input, {
    events: [...deltas, { type: 'speech.audio.done', usage }],
    tokens: [usage.input_tokens, chunks.length],
  });
};

/**
 * Handles speech to text. The transcript is the file's first 1,000 bytes, read as text. As at OpenAI, `whisper` models
 * report usage in seconds, and other models in tokens.
 */
export const transcriptions: Handler = async (call, incoming) => {
  const form = await readForm(incoming);
  const { bytes } = fileIn(form, 'file');
  const text = bytes.toString('utf8', 0, 1000);
  const seconds = Math.ceil(bytes.length / BYTES_PER_SECOND);
  const tokens = modelOf(form.fields).startsWith('whisper') ? undefined : ([seconds * 10, words(text).length] as const);
  const usage = tokens
    ? { type: 'tokens', input_tokens: tokens[0], output_tokens: tokens[1], total_tokens: tokens[0] + tokens[1] }
    : { type: 'duration', seconds };
  if (form.fields.stream === 'true') {
    const deltas = (words(text) as string[]).map((delta) => ({ type: 'transcript.text.delta', delta }));
    return sendSimpleResponse(call, incoming, text, {
      events: [...deltas, { type: 'transcript.text.done', text, usage }, '[DONE]'],
      tokens,
    });
  }
  if ((form.fields.response_format ?? 'json').endsWith('json'))
    return sendSimpleResponse(call, incoming, text, { json: { text, usage }, tokens });
  return sendSimpleResponse(call, incoming, text, {
    contentType: 'text/plain; charset=utf-8',
    chunks: [`${text}\n`],
    tokens,
  });
};
