import type { Effort, ModelRules } from '@sluice/core';
import type { Conversation, Sampling, Turn } from '../neutral/conversation';
import { budgetOf, effortOf, takeMaxTokens, takeSampling } from '../neutral/settings';

/** The smallest thinking budget that Claude accepts. */
export const MIN_BUDGET = 1024;
/** The token cap for a model whose maximum output is unknown. */
const DEFAULT_MAX_TOKENS = 8192;
const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

/** Claude's interdependent settings, which are the same on every host. */
export interface ClaudeSettings {
  readonly maxTokens: number;
  readonly thinking: object | undefined;
  readonly effort: Effort | undefined;
  readonly sampling: Sampling;
  /** The betas that these settings need. */
  readonly betas: readonly string[];
}

export function claudeSettings(conversation: Conversation, turns: readonly Turn[], rules: ModelRules): ClaudeSettings {
  const maxTokens = takeMaxTokens(conversation, rules) ?? rules.maxOutputTokens ?? DEFAULT_MAX_TOKENS;
  const { thinking, effort, isOn } = chooseThinking(conversation, turns, rules, maxTokens);
  const sampling = takeSampling(
    conversation,
    isOn ? { ...rules, sampling: 'none' } : rules,
    ['temperature', 'top_p', 'top_k'],
    1,
  );
  // A model that cannot stop thinking thinks adaptively when the request says nothing.
  const alwaysThinks = rules.reasoning === 'effort' && !rules.efforts.includes('none');
  if (!(isOn ?? alwaysThinks) || !replaysBoundThinking(turns, rules))
    return { maxTokens, thinking, effort, sampling, betas: [] };
  const relaxed = { type: 'adaptive', ...thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  return { maxTokens, thinking: relaxed, effort, sampling, betas: [BINDING_BETA] };
}

/** Returns true if the request has thinking that the model would refuse after a change to the text before it. */
function replaysBoundThinking(turns: readonly Turn[], { boundThinking, droppedBetas }: ModelRules): boolean {
  return (
    boundThinking &&
    !droppedBetas.some((prefix) => BINDING_BETA.startsWith(prefix)) &&
    turns.some(({ parts }) => parts.some((part) => part.type === 'reasoning' && part.signed?.data))
  );
}

function chooseThinking(
  conversation: Conversation,
  turns: readonly Turn[],
  rules: ModelRules,
  maxTokens: number,
): { thinking?: object; effort?: Effort; isOn?: boolean } {
  const { thinking: asked, dropped, forcesTool } = conversation;
  if (asked === undefined) return {};
  if (rules.reasoning === 'effort') {
    const effort = effortOf(asked, rules);
    if (effort === 'none') return { thinking: { type: 'disabled' } };
    if (forcesTool || (asked.effort ?? effort) !== effort) dropped.add('reasoning_effort');
    if (forcesTool) return { thinking: rules.efforts.includes('none') ? { type: 'disabled' } : undefined };
    const thinking = { type: 'adaptive', display: conversation.showsReasoning ? 'summarized' : undefined };
    return { thinking, effort: (asked.effort ?? asked.budget) === undefined ? undefined : effort, isOn: true };
  }
  if (asked.effort === 'none') return {};
  const isPossible =
    rules.reasoning === 'budget' && maxTokens > MIN_BUDGET && !forcesTool && turns.at(-1)?.role !== 'assistant';
  if (!isPossible || lostThinking(turns)) {
    dropped.add('reasoning_effort');
    return {};
  }
  const wanted = budgetOf(asked);
  const budget =
    asked.budget !== undefined && wanted < maxTokens ? Math.max(wanted, MIN_BUDGET) : budgetWithin(maxTokens, wanted);
  return { thinking: { type: 'enabled', budget_tokens: budget }, isOn: true };
}

/** The token cap covers both the thinking and the text, so a budget that the gateway chooses leaves room for the text. */
export function budgetWithin(cap: number, wanted: number): number {
  return Math.max(Math.min(wanted, Math.floor(cap * 0.8)), MIN_BUDGET);
}

/**
 * Returns true if the current tool loop did not begin with thinking, which Claude requires when it has a thinking
 * budget.
 */
function lostThinking(turns: readonly Turn[]): boolean {
  const asked = turns.findLastIndex(({ role }, i) => role === 'user' && turns[i - 1]?.role !== 'tool');
  const first = turns[asked + 1];
  return (
    first?.role === 'assistant' &&
    !first.parts.some((part) => part.type === 'reasoning' && part.signed?.data && part.signed.kind !== 'hosted')
  );
}
