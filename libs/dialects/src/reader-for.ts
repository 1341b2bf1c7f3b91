import type { StreamCodec } from '@sluice/streaming';
import { readChatResponse } from './chat/chat-response';
import { ChatStreamObserver } from './chat/chat-stream-observer';
import type { AttemptContext, FormatReader } from './client-request';
import { ConverseObserver, readConverseResponse } from './converse/converse-observer';
import { readEmbeddingsResponse } from './embeddings/embeddings-response';
import { reshapeVectors } from './embeddings/vector-shapes';
import { withPromptTokens } from './embeddings/voyage-embeddings';
import { GeminiObserver } from './gemini/gemini-observer';
import { InvokeCodec, readInvokeResponse } from './invoke/invoke-response';
import { MessagesObserver, readMessagesResponse } from './messages/messages-observer';
import { readPassthroughResponse } from './passthrough/passthrough-response';
import { withResults } from './passthrough/voyage-rerank';
import type { ResponseFormat } from './response-format';
import { readCompaction } from './responses/compact-plan';
import { ResponsesObserver, readQueuedResponse, readResponseObject } from './responses/responses-observer';
import { ChatStops } from './stop/chat-stops';
import { MessagesStops } from './stop/messages-stops';
import { withStops } from './stop/with-stops';
import { readCount } from './translation/read-count';
import { TranslatedResponse } from './translation/translated-response';

export function readerFor(format: ResponseFormat, context: AttemptContext): FormatReader {
  const reader = (readResponse: FormatReader['readResponse'], codec?: StreamCodec): FormatReader => ({
    format,
    codec,
    readResponse,
  });
  switch (format.type) {
    case 'chat':
      return reader(
        (body) => readChatResponse(body, format.inputTokens, context),
        format.stream ? new ChatStreamObserver(format, context) : undefined,
      );
    case 'messages':
      return reader(
        (body) => readMessagesResponse(body, format.inputTokens, context),
        format.stream ? new MessagesObserver(format.inputTokens, context) : undefined,
      );
    case 'responses':
      return reader(
        (body) =>
          format.isJob ? readQueuedResponse(body, context) : readResponseObject(body, format.inputTokens, context),
        format.stream ? new ResponsesObserver(format.inputTokens, context) : undefined,
      );
    case 'compaction':
      return reader((body) => readCompaction(body, format.inputTokens, context));
    case 'gemini': {
      const observer = new GeminiObserver(format, context);
      return reader((body) => observer.readNonStreaming(body), format.stream ? observer : undefined);
    }
    case 'converse':
      return reader(
        (body) => readConverseResponse(body, format, context),
        format.stream ? new ConverseObserver(format, context) : undefined,
      );
    case 'translated': {
      const response = new TranslatedResponse(format, context);
      return reader((body) => response.readNonStreaming(body), format.stream ? response : undefined);
    }
    case 'embeddings':
      return reader((body) => readEmbeddingsResponse(body, format, context));
    case 'count':
      return reader((body) => readCount(body, format.field, format.passesThrough, format.clientField));
    case 'passthrough':
      return reader((body) => readPassthroughResponse(body, format.path, format.factors, context));
    case 'invoke': {
      const inner = readerFor(format.inner, context);
      return reader(
        (body) => readInvokeResponse(body, inner.readResponse),
        inner.codec && new InvokeCodec(inner.codec),
      );
    }
    case 'voyage-embeddings':
      return reader((body) => withPromptTokens(readerFor(format.inner, context).readResponse(body)));
    case 'reshaped-embeddings':
      return reader((body) => reshapeVectors(readerFor(format.inner, context).readResponse(body), format.shape));
    case 'voyage-rerank':
      return reader((body) => withResults(readerFor(format.inner, context).readResponse(body)));
    case 'stops': {
      const { sequences, inner: given } = format;
      const editor = given.type === 'chat' ? new ChatStops(sequences, given.choices) : new MessagesStops(sequences);
      return { format, ...withStops(readerFor(given, context), editor) };
    }
  }
}
