import type { Outcome } from '../neutral/codecs';
import type { Block, Reply } from '../neutral/reply';
import { ChatEncoder } from './chat-encoder';

interface Message {
  tool_calls?: { function: object }[];
  function_call?: object;
}

interface Completion {
  choices: { message?: Message; delta?: Message; finish_reason: string | null }[];
}

const EVENT = /^data: (\{[^\n]*)/gm;

/** Writes a reply for a client that sent the deprecated `functions` field. That format holds only the first call. */
export class FunctionCallEncoder extends ChatEncoder {
  private firstCall: Block | undefined = undefined;

  override writeBody(reply: Reply, outcome: Outcome): string {
    return withFunctionCall(super.writeBody(reply, outcome));
  }

  override open(block: Block): string {
    if (block.type === 'call') this.firstCall ??= block;
    return this.convert(block, super.open(block));
  }

  override delta(block: Block, text: string): string {
    return this.convert(block, super.delta(block, text));
  }

  override end(reply: Reply, outcome: Outcome): string {
    return convertEvents(super.end(reply, outcome));
  }

  private convert(block: Block, events: string): string {
    if (block.type !== 'call') return events;
    return block === this.firstCall ? convertEvents(events) : '';
  }
}

function convertEvents(events: string): string {
  return events.replace(EVENT, (_, json: string) => `data: ${withFunctionCall(json)}`);
}

function withFunctionCall(json: string): string {
  const completion = JSON.parse(json) as Completion;
  for (const choice of completion.choices) {
    const message = choice.message ?? choice.delta ?? {};
    message.function_call = message.tool_calls?.[0]?.function;
    message.tool_calls = undefined;
    if (choice.finish_reason === 'tool_calls') choice.finish_reason = 'function_call';
  }
  return JSON.stringify(completion);
}
