import type { Call, Handler } from '../call';
import { modelOf, stringAt, tokensIn, type Fields } from '../fields';
import type { Incoming } from '../incoming';
import { invalid } from '../refusal';
import { words } from '../tokens';
import { fileIn, readForm } from './forms';
import { answerSimply } from './simple-answer';

const TOKENS_PER_IMAGE = 272;
const BYTES_PER_SECOND = 1000;

/** Each image is the text that says what was asked for. As at OpenAI, only `dall-e` models report no usage. */
function images(call: Call, incoming: Incoming, kind: string, request: Fields, what: string): Promise<void> | void {
  const count = Number(request.n ?? 1);
  if (!(count >= 1 && count <= 10)) throw invalid('"n" must be from 1 to 10.', 'n');
  const b64_json = Buffer.from(what).toString('base64');
  const [input_tokens, output_tokens] = [tokensIn(what), count * TOKENS_PER_IMAGE];
  const isCounted = !modelOf(request).startsWith('dall-e');
  const usage = isCounted ? { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens } : undefined;
  const tokens = isCounted ? ([input_tokens, output_tokens] as const) : undefined;
  if (request.stream !== true && request.stream !== 'true')
    return answerSimply(call, incoming, what, {
      json: { created: 1_700_000_000, data: Array(count).fill({ b64_json }), usage },
      tokens,
    });
  const events = [
    { type: `${kind}.partial_image`, b64_json, partial_image_index: 0 },
    { type: `${kind}.completed`, b64_json, usage },
  ];
  return answerSimply(call, incoming, what, { events, tokens });
}

export const generations: Handler = (call, incoming) =>
  images(call, incoming, 'image_generation', incoming.body, stringAt(incoming.body.prompt, 'prompt'));

export const edits: Handler = async (call, incoming) => {
  const form = await readForm(incoming);
  fileIn(form, 'image');
  const files = form.files.map(({ field, name, bytes }) => `${field}=${name}:${bytes.length}`);
  return images(call, incoming, 'image_edit', form.fields, [form.fields.prompt ?? [], files].flat().join(' '));
};

/** The sound is the input's own bytes, a word at a time. */
export const speech: Handler = (call, incoming) => {
  const input = stringAt(incoming.body.input, 'input');
  const pieces = words(input) as string[];
  modelOf(incoming.body);
  if (incoming.body.stream_format !== 'sse')
    return answerSimply(call, incoming, input, { contentType: 'audio/mpeg', pieces });
  const usage = {
    input_tokens: tokensIn(input),
    output_tokens: pieces.length,
    total_tokens: tokensIn(input) + pieces.length,
  };
  const deltas = pieces.map((piece) => ({ type: 'speech.audio.delta', audio: Buffer.from(piece).toString('base64') }));
  return answerSimply(call, incoming, input, {
    events: [...deltas, { type: 'speech.audio.done', usage }],
    tokens: [usage.input_tokens, pieces.length],
  });
};

/** The transcript is the file's first 1,000 bytes as text. As at OpenAI, `whisper` models report seconds, and others tokens. */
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
    return answerSimply(call, incoming, text, {
      events: [...deltas, { type: 'transcript.text.done', text, usage }, '[DONE]'],
      tokens,
    });
  }
  if ((form.fields.response_format ?? 'json').endsWith('json'))
    return answerSimply(call, incoming, text, { json: { text, usage }, tokens });
  return answerSimply(call, incoming, text, {
    contentType: 'text/plain; charset=utf-8',
    pieces: [`${text}\n`],
    tokens,
  });
};
