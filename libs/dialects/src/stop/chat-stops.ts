import { finishReason } from '../chat/chat-choice';
import { isCount, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { StopMatcher, compileStops, type StopPattern } from './stop-matcher';
import type { StopEditor } from './with-stops';

/** The fields of a message that follow its text, or that would reveal the text after a stop. */
const AFTER_TEXT = { tool_calls: undefined, function_call: undefined, annotations: undefined };

/** Applies stop sequences to each choice of a Chat response. */
export class ChatStops implements StopEditor {
  private readonly patterns: StopPattern[];
  private readonly matchers = new Map<number, StopMatcher>();

  constructor(
    sequences: readonly string[],
    private readonly choices: number,
  ) {
    this.patterns = compileStops(sequences);
  }

  event(chunk: JsonObject): string {
    const given = objectsOf(chunk.choices);
    const choices = given.flatMap((choice) => this.editChoice(choice));
    if (given.length > 0 && choices.length === 0 && !chunk.usage) return '';
    return `data: ${JSON.stringify({ ...chunk, choices })}\n\n`;
  }

  body(response: JsonObject): JsonObject {
    const choices = objectsOf(response.choices).map((choice) => {
      const message = objectOf(choice.message);
      const matcher = new StopMatcher(this.patterns);
      const content = matcher.push(textOf(message.content));
      if (matcher.matched === undefined) return choice;
      return { ...choice, message: { ...message, ...AFTER_TEXT, content }, logprobs: null, finish_reason: 'stop' };
    });
    return { ...response, choices };
  }

  private editChoice(choice: JsonObject): JsonObject | [] {
    const index = this.choices > 1 && isCount(choice.index) ? Math.min(choice.index, this.choices) : 0;
    const matcher = this.matchers.get(index) ?? new StopMatcher(this.patterns);
    this.matchers.set(index, matcher);
    const isLast = finishReason(choice) !== undefined;
    if (matcher.matched !== undefined) return isLast ? { index: choice.index, delta: {}, finish_reason: 'stop' } : [];
    const delta = objectOf(choice.delta);
    let content = matcher.push(textOf(delta.content));
    if ((matcher.matched as string | undefined) !== undefined) {
      return {
        ...choice,
        delta: { ...delta, ...AFTER_TEXT, content },
        logprobs: null,
        finish_reason: isLast ? 'stop' : null,
      };
    }
    if (isLast || objectsOf(delta.tool_calls).length > 0) content += matcher.flush();
    return content === textOf(delta.content) ? choice : { ...choice, delta: { ...delta, content } };
  }
}
