import { EventSourceParserStream } from 'eventsource-parser/stream';
import { api, type Schemas } from '../api/client';

/** The fields that the console reads from a Chat Completions stream event. */
interface Chunk {
  readonly error?: { readonly message?: string };
  readonly choices?: readonly {
    readonly delta?: { readonly content?: string | null; readonly refusal?: string | null };
    readonly finish_reason?: string | null;
  }[];
}

export interface StreamUpdate {
  readonly requestId?: string;
  readonly text?: string;
  readonly finish?: string;
}

/** Sends a playground request and yields its updates. Throws if the stream has an error or ends early. */
export async function* streamCall(
  body: Schemas['Trial'],
  callId: string,
  signal: AbortSignal,
): AsyncGenerator<StreamUpdate> {
  const headers = { 'x-client-request-id': callId };
  const { response } = await api.POST('/admin/v1/playground', { body, headers, signal, parseAs: 'stream' });
  yield { requestId: response.headers.get('x-request-id') ?? undefined };
  const events = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  let isComplete = false;
  for (let read = await events?.read(); read?.done === false; read = await events?.read()) {
    isComplete ||= read.value.data === '[DONE]';
    if (isComplete) continue;
    const { error, choices: [choice] = [] } = JSON.parse(read.value.data) as Chunk;
    if (error) throw new Error(error.message ?? 'The provider sent an error.');
    yield {
      text: choice?.delta?.content ?? choice?.delta?.refusal ?? undefined,
      finish: choice?.finish_reason ?? undefined,
    };
  }
  if (!isComplete) throw new Error('The response ended early.');
}
