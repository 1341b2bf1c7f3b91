import { isJsonObject, tryParseJson } from './json-fields';
import type { IncomingRequest } from './incoming-request';
import {
  inputTokensOf,
  latestParts,
  roundsSinceScript,
  scriptOf,
  type Part,
  type Prompt,
  type Tool,
  type Turn,
} from './prompt';
import { invalid } from './api-error';
import { instanceOf } from './schema';
import { DEFAULT_SCRIPT, parseScript, type Script } from './script';
import { firstCharacters, firstTokens, fragments, joinTokens, defaultText, words, type Tokens } from './tokens';
import { argumentsFor, toolsToCall } from './tool-calls';
import { PAGE, searchQuery } from './web-search';

export const REASONING = 'Let me think.';

export type Block =
  | { readonly kind: 'thought'; readonly tokens: Tokens }
  | { readonly kind: 'text'; readonly tokens: Tokens }
  | { readonly kind: 'call'; readonly tokens: Tokens; readonly tool: Tool };

/** The response to one request, independent of the dialect. */
export interface ResponsePlan {
  readonly prompt: Prompt;
  readonly script: Script;
  /** The output, in order: reasoning, text and tool calls. No block is empty. */
  readonly blocks: readonly Block[];
  /** The query of the web search that comes just before the text, if there is one. The text cites what was found. */
  readonly query: string | undefined;
  readonly finish: 'stop' | 'sequence' | 'length' | 'calls';
  /** The stop sequence that ended the output, if any. */
  readonly sequence: string | undefined;
  /** True if the output is only the default sentence, so that its token count determines it. */
  readonly isDefaultText: boolean;
  readonly inputTokens: number;
  /** The output tokens of all choices, including reasoning. */
  readonly outputTokens: number;
  readonly reasoningTokens: number;
}

export function toPlan(prompt: Prompt, incoming: IncomingRequest): ResponsePlan {
  const first = incoming.script(scriptOf(prompt.turns));
  const later = first.next === undefined ? undefined : laterScript(first, prompt);
  const script = later ?? first;
  const latest = latestParts(prompt.turns);
  const hasToolResults = latest.some(({ kind }) => kind === 'result');
  const query = searchQuery(prompt, script, latest);
  const tools = query === undefined ? toolsToCall(prompt, script, hasToolResults && later === undefined) : [];
  const text =
    tools.length > 0
      ? defaultText(script.say ?? 0)
      : query !== undefined && prompt.schema === undefined
        ? words(PAGE.text)
        : script.echo
          ? echoText(latest)
          : derivedText(prompt, latest, hasToolResults);

  const fullOutput: Block[] = prompt.reasoning ? [{ kind: 'thought', tokens: words(REASONING) }] : [];
  fullOutput.push({ kind: 'text', tokens: text ?? defaultText(script.tokens) });
  for (const tool of tools) fullOutput.push({ kind: 'call', tool, tokens: fragments(argumentsFor(tool, script)) });

  const { blocks, truncated, sequence } = applyLimits(fullOutput, prompt);
  return {
    prompt,
    script,
    blocks,
    query: query !== undefined && blocks.at(-1)?.kind === 'text' ? query : undefined,
    finish: sequence !== undefined ? 'sequence' : truncated ? 'length' : tools.length > 0 ? 'calls' : 'stop',
    sequence,
    isDefaultText: text === undefined && !prompt.reasoning && sequence === undefined,
    inputTokens: inputTokensOf(prompt.turns),
    outputTokens: blocks.reduce((sum, { tokens }) => sum + tokens.length, 0) * prompt.choiceCount,
    reasoningTokens: blocks[0]?.kind === 'thought' ? blocks[0].tokens.length * prompt.choiceCount : 0,
  };
}

/** Follows `next` once for each round of tool calls. Returns undefined before the first round and after the last. */
function laterScript(first: Script, { turns }: Prompt): Script | undefined {
  let script = first;
  for (let rounds = roundsSinceScript(turns); rounds > 0; rounds--) {
    if (script.next === undefined) return undefined;
    script = parseScript(Buffer.from(script.next, 'base64url').toString(), DEFAULT_SCRIPT);
  }
  return script === first ? undefined : script;
}

/**
 * Returns the plan, or throws if a tool call's arguments are not a JSON object. Dialects that send arguments as an
 * object have no way to send malformed ones.
 */
export function withObjectArguments(plan: ResponsePlan): ResponsePlan {
  if (plan.blocks.every(({ kind, tokens }) => kind !== 'call' || isJsonObject(tryParseJson(joinTokens(tokens)))))
    return plan;
  throw invalid('The script\'s "args" must be a JSON object in this dialect.');
}

/** Returns the user's latest text, in fragments that split words. */
function echoText(latest: readonly Part[]): Tokens {
  return fragments(latest.flatMap((part) => ('text' in part ? part.text : [])).join(' '));
}

function derivedText({ schema, turns }: Prompt, latest: readonly Part[], hasToolResults: boolean): Tokens | undefined {
  if (schema !== undefined) return fragments(JSON.stringify(instanceOf(schema)));
  if (hasToolResults) return words(`Results: ${resultsInCallOrder(turns, latest).join(' | ')}`);
  if (!latest.some(({ kind }) => kind === 'media')) return undefined;
  return words(`Saw: ${latest.flatMap((part) => (part.kind === 'media' ? part.label : [])).join(' | ')}`);
}

function resultsInCallOrder(turns: readonly Turn[], latest: readonly Part[]): string[] {
  const ids = turns.flatMap(({ parts }) => parts.flatMap((part) => (part.kind === 'call' ? part.id : [])));
  return latest
    .filter((part) => part.kind === 'result')
    .sort((a, b) => ids.lastIndexOf(a.id) - ids.lastIndexOf(b.id))
    .map(({ text }) => text);
}

/** Applies the token limit and the stop sequences. A tool call that would be truncated is left out. */
function applyLimits(
  fullOutput: readonly Block[],
  prompt: Prompt,
): { blocks: Block[]; truncated: boolean; sequence?: string } {
  const blocks: Block[] = [];
  let remaining = prompt.maxTokens ?? Infinity;
  for (const block of fullOutput) {
    const truncated = block.tokens.length > remaining;
    let tokens = firstTokens(block.tokens, truncated && block.kind === 'call' ? 0 : remaining);
    const stop =
      block.kind === 'text' && prompt.stops.length > 0 ? firstStop(joinTokens(tokens), prompt.stops) : undefined;
    if (stop !== undefined) tokens = firstCharacters(tokens, stop.at);
    if (tokens.length > 0) blocks.push(tokens === block.tokens ? block : { ...block, tokens });
    if (truncated || stop !== undefined) return { blocks, truncated, sequence: stop?.sequence };
    remaining -= tokens.length;
  }
  return { blocks, truncated: false };
}

function firstStop(text: string, stops: readonly string[]): { sequence: string; at: number } | undefined {
  return stops
    .map((sequence) => ({ sequence, at: text.indexOf(sequence) }))
    .filter(({ sequence, at }) => sequence !== '' && at >= 0)
    .sort((a, b) => a.at - b.at)[0];
}
