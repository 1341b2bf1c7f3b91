import { scriptIn } from './script';

/** The content of a request, independent of the dialect. */
export interface Prompt {
  readonly model: string;
  readonly stream: boolean;
  readonly turns: readonly Turn[];
  readonly tools: readonly Tool[];
  /** True if the request offers the provider's own web search. */
  readonly canSearch?: boolean;
  readonly choice: ToolChoice;
  readonly parallel: boolean;
  readonly reasoning: boolean;
  /** The JSON schema that the output must match, if any. */
  readonly schema: unknown;
  readonly maxTokens: number | undefined;
  readonly stops: readonly string[];
  /** The number of choices to return. All are identical. */
  readonly choiceCount: number;
}

/** A message in the conversation. `at` is its index in the request's own list, for use in error messages. */
export interface Turn {
  readonly role: 'system' | 'user' | 'assistant';
  readonly at: number;
  readonly parts: readonly Part[];
}

export type Part =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'media'; readonly label: string }
  | { readonly kind: 'call'; readonly id: string; readonly name: string; readonly signed?: boolean }
  | { readonly kind: 'result'; readonly id: string; readonly text: string }
  | { readonly kind: 'thought'; readonly binding?: string }
  | { readonly kind: 'other' };

export interface Tool {
  readonly name: string;
  readonly schema: unknown;
  /** True if the tool takes free text instead of JSON. */
  readonly freeText?: boolean;
  readonly namespace?: string;
}

export interface ToolChoice {
  readonly mode: 'auto' | 'none' | 'forced';
  /** The names of the only tools that may be called, if the request restricts them. */
  readonly names?: readonly string[];
}

export const AUTO: ToolChoice = { mode: 'auto' };
export const THOUGHT: Part = { kind: 'thought' };
export const OTHER: Part = { kind: 'other' };

/** The schema that is used for JSON mode, in which the request gives none. */
export const ANY_JSON = { const: { answer: 'fake' } };

const TOKENS_PER_MESSAGE = 3;

export function hasPart(turn: Turn, kind: Part['kind']): boolean {
  return turn.parts.some((part) => part.kind === kind);
}

export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.kind === 'text' ? part.text : '')).join('');
}

/** True if the parts are only whitespace. Real providers accept whitespace when it comes with other content. */
export function isBlank(parts: readonly Part[]): boolean {
  return parts.length > 0 && parts.every((part) => part.kind === 'text' && part.text.trim() === '');
}

/** Prepends a system turn, for dialects that send the system text outside the messages. */
export function withSystem(parts: readonly Part[], turns: readonly Turn[]): readonly Turn[] {
  return parts.length === 0 ? turns : [{ role: 'system', at: -1, parts }, ...turns];
}

/** Counts input tokens: three for each message, plus one for every four characters of text and tool results. */
export function inputTokensOf(turns: readonly Turn[]): number {
  let tokens = 0;
  for (const { parts } of turns) {
    let length = 0;
    for (const part of parts) if (part.kind === 'text' || part.kind === 'result') length += part.text.length;
    tokens += TOKENS_PER_MESSAGE + Math.ceil(length / 4);
  }
  return tokens;
}

/** Returns the latest script since the assistant's last finished reply, or else the one in the leading system text. */
export function scriptOf(turns: readonly Turn[]): string | undefined {
  let inTurn = true;
  const opening = turns.findIndex(({ role }) => role !== 'system');
  for (let i = lastNonAssistantIndex(turns); i >= 0; i--) {
    const turn = turns[i] as Turn;
    if (turn.role === 'assistant') {
      inTurn &&= isCalling(turns, i);
    } else if (inTurn || i < opening) {
      for (let j = turn.parts.length - 1; j >= 0; j--) {
        const part = turn.parts[j] as Part;
        const script = part.kind === 'text' ? scriptIn(part.text) : undefined;
        if (script !== undefined) return script;
      }
    }
  }
  return undefined;
}

/** Returns the number of assistant messages that have called tools since the latest script. */
export function roundsSinceScript(turns: readonly Turn[]): number {
  const at = turns.findLastIndex(({ role, parts }) => role !== 'assistant' && scriptIn(textOf(parts)) !== undefined);
  return turns.slice(at + 1).filter((turn) => hasPart(turn, 'call')).length;
}

/** Returns the parts of all the user messages since the last assistant message. */
export function latestParts(turns: readonly Turn[]): readonly Part[] {
  const parts: Part[] = [];
  let first = lastNonAssistantIndex(turns) + 1;
  while (first > 0 && turns[first - 1]?.role !== 'assistant') first--;
  for (let turn = turns[first]; turn !== undefined; turn = turns[++first]) {
    if (turn.role === 'user') for (const part of turn.parts) parts.push(part);
  }
  return parts;
}

/** Returns the current tool loop: the turns after the last user message that has no tool results. */
export function toolLoopOf(turns: readonly Turn[]): readonly Turn[] {
  return turns.slice(turns.findLastIndex((turn) => turn.role === 'user' && !hasPart(turn, 'result')) + 1);
}

/** Returns the index of the last turn that is not the assistant's. Assistant turns after it are a prefill. */
function lastNonAssistantIndex(turns: readonly Turn[]): number {
  return turns.findLastIndex(({ role }) => role !== 'assistant');
}

/** True if any of the consecutive assistant messages around `position` calls a tool. */
function isCalling(turns: readonly Turn[], position: number): boolean {
  for (const step of [1, -1]) {
    for (let i = position; turns[i]?.role === 'assistant'; i += step)
      if (hasPart(turns[i] as Turn, 'call')) return true;
  }
  return false;
}
