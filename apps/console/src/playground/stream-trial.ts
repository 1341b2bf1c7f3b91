import { EventSourceParserStream } from 'eventsource-parser/stream';
import { api, type Schemas } from '../api/client';

/** What is read of an event of Chat Completions. */
interface Chunk {
  readonly error?: { readonly message?: string };
  readonly choices?: readonly {
    readonly delta?: { readonly content?: string | null; readonly refusal?: string | null };
    readonly finish_reason?: string | null;
  }[];
}

export interface Piece {
  readonly requestId?: string;
  readonly text?: string;
  readonly finish?: string;
}

/** Throws unless the answer comes to its proper end. */
export async function* streamTrial(body: Schemas['Trial'], signal: AbortSignal): AsyncGenerator<Piece> {
  const { response } = await api.POST('/admin/v1/playground', { body, signal, parseAs: 'stream' });
  yield { requestId: response.headers.get('x-request-id') ?? undefined };
  const events = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  let isWhole = false;
  for (let read = await events?.read(); read?.done === false; read = await events?.read()) {
    isWhole ||= read.value.data === '[DONE]';
    if (isWhole) continue;
    const { error, choices: [choice] = [] } = JSON.parse(read.value.data) as Chunk;
    if (error) throw new Error(error.message ?? 'The provider sent an error.');
    yield {
      text: choice?.delta?.content ?? choice?.delta?.refusal ?? undefined,
      finish: choice?.finish_reason ?? undefined,
    };
  }
  if (!isWhole) throw new Error('The answer was cut short.');
}
