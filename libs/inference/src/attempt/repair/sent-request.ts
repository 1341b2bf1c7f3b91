import { EFFORTS, type Effort } from '@sluice/core';
import { objectOf, objectsOf, textOf, type JsonObject } from '@sluice/dialects';

const CONVERSATION_FIELDS = new Set(['messages', 'input', 'contents', 'system', 'instructions', 'systemInstruction']);

type Letters = Readonly<Record<'settings' | 'conversation', string>>;

/** The request that a provider refused, in any provider dialect. Each claim in a refusal is checked against it. */
export class SentRequest {
  /** The objects in which the dialects keep their settings. */
  private readonly sections: readonly JsonObject[];
  private letters: Letters | undefined = undefined;

  constructor(
    private readonly body: JsonObject,
    private readonly headers: ReadonlyMap<string, string> | undefined,
  ) {
    const { generationConfig, inferenceConfig, additionalModelRequestFields, toolConfig } = body;
    this.sections = [body, generationConfig, inferenceConfig, additionalModelRequestFields, toolConfig].map(objectOf);
  }

  /** Returns the first of these settings that was sent. A name is in snake case, and also finds its camel case. */
  setting(...names: string[]): unknown {
    const spellings = names.flatMap((name) => [name, name.replace(/_(.)/g, (_, next: string) => next.toUpperCase())]);
    return spellings.flatMap((name) => this.sections.map((section) => section[name])).find((value) => value != null);
  }

  /** The effort level, if one was sent and is spelled correctly. */
  get effort(): Effort | undefined {
    const level =
      this.setting('reasoning_effort') ??
      objectOf(this.setting('reasoning')).effort ??
      objectOf(this.setting('output_config')).effort ??
      textOf(objectOf(this.setting('thinking_config')).thinkingLevel).toLowerCase();
    return EFFORTS.find((effort) => effort === level);
  }

  get tokenCap(): unknown {
    return this.setting('max_tokens', 'max_completion_tokens', 'max_output_tokens');
  }

  get outputSchema(): unknown {
    const config = objectOf(this.setting('output_config'));
    const openai = [this.setting('response_format'), objectOf(this.body.text).format];
    return (
      openai.find((format) => objectOf(format).type === 'json_schema') ??
      config.format ??
      config.textFormat ??
      objectOf(this.body.outputConfig).textFormat ??
      this.setting('output_format', 'response_json_schema', 'response_schema')
    );
  }

  get forcesTool(): boolean {
    const choice = this.setting('tool_choice', 'function_calling_config');
    const { type = choice, any, tool, mode } = objectOf(choice);
    return /^(?:required|any|tool|function)$/.test(textOf(type)) || (any ?? tool) !== undefined || mode === 'ANY';
  }

  get hasLaterSystemMessage(): boolean {
    const { messages, input, system, instructions } = this.body;
    const turns = objectsOf(messages ?? input).slice((system ?? instructions) == null ? 1 : 0);
    return turns.some(({ role }) => role === 'system' || role === 'developer');
  }

  get betas(): string[] {
    const inBody = this.setting('anthropic_beta');
    const inHeader = this.headers?.get('anthropic-beta')?.split(',') ?? [];
    return [...inHeader, ...(Array.isArray(inBody) ? inBody.map(textOf) : [])].map((beta) => beta.trim());
  }

  /** Returns the part of the request that spells out `phrase`, which the provider may then only be quoting. */
  quotes(phrase: string): 'settings' | 'conversation' | undefined {
    const wanted = lettersOf(phrase);
    const { settings, conversation } = (this.letters ??= this.readLetters());
    if (settings.includes(wanted)) return 'settings';
    return conversation.includes(wanted) ? 'conversation' : undefined;
  }

  private readLetters(): Letters {
    const fields = Object.entries(this.body);
    const settings = fields.filter(([name]) => !CONVERSATION_FIELDS.has(name));
    return {
      settings: lettersOf(JSON.stringify([settings, [...(this.headers?.values() ?? [])]])),
      conversation: lettersOf(JSON.stringify(fields.filter(([name]) => CONVERSATION_FIELDS.has(name)))),
    };
  }
}

/** Providers quote and escape text in different ways, so texts are compared by their letters and digits alone. */
function lettersOf(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[^a-z\d]/g, '');
}
