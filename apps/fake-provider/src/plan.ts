import { isFields, parsed } from './fields';
import type { Incoming } from './incoming';
import { inputTokensOf, latestParts, scriptOf, type Part, type Prompt, type Tool, type Turn } from './prompt';
import { invalid } from './refusal';
import { instanceOf } from './schema';
import type { Script } from './script';
import { firstCharacters, firstTokens, fragments, joined, sentence, words, type Tokens } from './tokens';
import { argumentsFor, toolsToCall } from './tool-calls';

export const REASONING = 'Let me think.';

export type Block =
  | { readonly kind: 'thought'; readonly tokens: Tokens }
  | { readonly kind: 'text'; readonly tokens: Tokens }
  | { readonly kind: 'call'; readonly tokens: Tokens; readonly tool: Tool };

/** The answer to one request, whatever its dialect. */
export interface Plan {
  readonly prompt: Prompt;
  readonly script: Script;
  /** Reasoning, then text, then calls. None is empty. */
  readonly blocks: readonly Block[];
  readonly finish: 'stop' | 'sequence' | 'length' | 'calls';
  /** The stop sequence that ended it. */
  readonly sequence: string | undefined;
  /** It is the default sentence and nothing else, so its length says all. */
  readonly plain: boolean;
  readonly inputTokens: number;
  /** Of all the copies, with the reasoning. */
  readonly outputTokens: number;
  readonly reasoningTokens: number;
}

export function toPlan(prompt: Prompt, incoming: Incoming): Plan {
  const script = incoming.script(scriptOf(prompt.turns));
  const latest = latestParts(prompt.turns);
  const answered = latest.some(({ kind }) => kind === 'result');
  const tools = toolsToCall(prompt, script, answered);
  const text =
    tools.length > 0 ? sentence(script.say ?? 0) : script.echo ? echoed(latest) : specialText(prompt, latest, answered);

  const wanted: Block[] = prompt.reasoning ? [{ kind: 'thought', tokens: words(REASONING) }] : [];
  wanted.push({ kind: 'text', tokens: text ?? sentence(script.tokens) });
  for (const tool of tools) wanted.push({ kind: 'call', tool, tokens: fragments(argumentsFor(tool, script)) });

  const { blocks, cutShort, sequence } = fit(wanted, prompt);
  return {
    prompt,
    script,
    blocks,
    finish: sequence !== undefined ? 'sequence' : cutShort ? 'length' : tools.length > 0 ? 'calls' : 'stop',
    sequence,
    plain: text === undefined && !prompt.reasoning && sequence === undefined,
    inputTokens: inputTokensOf(prompt.turns),
    outputTokens: blocks.reduce((sum, { tokens }) => sum + tokens.length, 0) * prompt.copies,
    reasoningTokens: blocks[0]?.kind === 'thought' ? blocks[0].tokens.length * prompt.copies : 0,
  };
}

/** For the dialects that carry arguments as an object, and so cannot carry broken ones. */
export function withObjectArguments(plan: Plan): Plan {
  if (plan.blocks.every(({ kind, tokens }) => kind !== 'call' || isFields(parsed(joined(tokens))))) return plan;
  throw invalid('The script\'s "args" must be a JSON object in this dialect.');
}

/** In pieces that split its words. */
function echoed(latest: readonly Part[]): Tokens {
  return fragments(latest.flatMap((part) => ('text' in part ? part.text : [])).join(' '));
}

function specialText({ schema, turns }: Prompt, latest: readonly Part[], answered: boolean): Tokens | undefined {
  if (schema !== undefined) return fragments(JSON.stringify(instanceOf(schema)));
  if (answered) return words(`Results: ${resultsInCallOrder(turns, latest).join(' | ')}`);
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

/** Applies the token cap and the stop sequences. A call that does not fit whole is left out. */
function fit(wanted: readonly Block[], prompt: Prompt): { blocks: Block[]; cutShort: boolean; sequence?: string } {
  const blocks: Block[] = [];
  let left = prompt.cap ?? Infinity;
  for (const block of wanted) {
    const cutShort = block.tokens.length > left;
    let tokens = firstTokens(block.tokens, cutShort && block.kind === 'call' ? 0 : left);
    const stop = block.kind === 'text' && prompt.stops.length > 0 ? firstStop(joined(tokens), prompt.stops) : undefined;
    if (stop !== undefined) tokens = firstCharacters(tokens, stop.at);
    if (tokens.length > 0) blocks.push(tokens === block.tokens ? block : { ...block, tokens });
    if (cutShort || stop !== undefined) return { blocks, cutShort, sequence: stop?.sequence };
    left -= tokens.length;
  }
  return { blocks, cutShort: false };
}

function firstStop(text: string, stops: readonly string[]): { sequence: string; at: number } | undefined {
  return stops
    .map((sequence) => ({ sequence, at: text.indexOf(sequence) }))
    .filter(({ sequence, at }) => sequence !== '' && at >= 0)
    .sort((a, b) => a.at - b.at)[0];
}
