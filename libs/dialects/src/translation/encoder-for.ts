import { ChatEncoder } from '../chat/chat-encoder';
import { FunctionCallEncoder } from '../chat/function-call-encoder';
import type { AttemptContext } from '../client-request';
import { ConverseEncoder } from '../converse/converse-encoder';
import { GeminiEncoder } from '../gemini/gemini-encoder';
import { MessagesEncoder } from '../messages/messages-encoder';
import type { Encoder } from '../neutral/codecs';
import { ToolNames } from '../neutral/tool-names';
import type { TranslationFacts } from '../response-format';
import { ResponsesEncoder } from '../responses/responses-encoder';

/** Returns the encoder that writes a translated response in its client's dialect. */
export function encoderFor({ encoder, issuer, model, tools }: TranslationFacts, context: AttemptContext): Encoder {
  const toolNames = new ToolNames(tools);
  switch (encoder.dialect) {
    case 'chat':
      return new (encoder.usesFunctions ? FunctionCallEncoder : ChatEncoder)(
        context.request,
        model,
        toolNames,
        encoder.wantsUsage,
      );
    case 'converse':
      return new ConverseEncoder(context.request.time, toolNames, encoder.acceptsSignatures);
    case 'gemini':
      return new GeminiEncoder(context.request.id, model, toolNames, encoder.showsThoughts);
    case 'messages':
      return new MessagesEncoder(context.request.id, { id: issuer, model }, toolNames, encoder.acceptsSignatures);
    case 'responses':
      return new ResponsesEncoder({ ...encoder, model, toolNames }, context);
  }
}
