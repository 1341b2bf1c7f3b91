import { EFFORTS, type Effort, type ModelRules } from '@sluice/core';
import { RawJson } from '../json/raw-json';
import type { Call, Conversation, Sampling, Thinking } from './conversation';

const BUDGETS: Readonly<Record<Effort, number>> = {
  none: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
  max: 31_999,
};

export function budgetOf({ effort, budget }: Thinking): number {
  return budget ?? BUDGETS[effort ?? 'medium'];
}

/** Returns the nearest effort that the model supports. A tie goes to the higher effort. */
export function effortOf({ effort, budget }: Thinking, { efforts }: ModelRules): Effort | undefined {
  const byBudget = (['low', 'medium'] as const).find((level) => (budget ?? BUDGETS.medium) < 2 * BUDGETS[level]);
  const wanted = EFFORTS.indexOf(effort ?? byBudget ?? 'high');
  const distance = (level: Effort): number => Math.abs(EFFORTS.indexOf(level) - wanted - 0.1);
  return efforts.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** Returns the effort to send to a model that takes a named level, if any. */
export function takeEffort({ thinking, dropped }: Conversation, rules: ModelRules): Effort | undefined {
  if (thinking === undefined) return undefined;
  const effort = rules.reasoning === 'none' ? undefined : effortOf(thinking, rules);
  if ((effort ?? 'none') !== thinking.effort && (effort === undefined || thinking.effort !== undefined)) {
    dropped.add('reasoning_effort');
  }
  return effort;
}

/** Returns the sampling settings that both the dialect and the model accept. */
export function takeSampling(
  { sampling, dropped }: Conversation,
  rules: Pick<ModelRules, 'sampling' | 'droppedFields'>,
  known: readonly (keyof Sampling)[],
  maxTemperature = 2,
): Sampling {
  const rule = rules.sampling;
  const taken: Sampling = {};
  for (const name of Object.keys(sampling) as (keyof Sampling)[]) {
    if (sampling[name] === undefined) continue;
    const clashes = rule === 'temperature-or-top-p' && name === 'top_p' && sampling.temperature !== undefined;
    const isRefused = (rule === 'none' && name !== 'seed') || rules.droppedFields.includes(name);
    if (known.includes(name) && !isRefused && !clashes) taken[name] = sampling[name];
    else dropped.add(name);
  }
  if (taken.temperature !== undefined && taken.temperature > maxTemperature && taken.temperature <= 2) {
    taken.temperature = maxTemperature;
    dropped.add('temperature');
  }
  return taken;
}

/** Returns the client's token cap, clamped to the range that the model allows. */
export function takeMaxTokens({ maxTokens, dropped }: Conversation, rules: ModelRules, least = 0): number | undefined {
  if (maxTokens === undefined) return undefined;
  const allowed = Math.max(Math.min(maxTokens, rules.maxOutputTokens ?? Infinity), least);
  if (allowed !== maxTokens) dropped.add('max_tokens');
  return allowed;
}

/** Returns the stop sequences to send. If the provider cannot apply them all, the gateway applies them instead. */
export function takeStop(conversation: Conversation, rules: ModelRules, most: number): readonly string[] | undefined {
  const { stop } = conversation;
  if (stop.length === 0) return undefined;
  const isRefused = rules.droppedFields.some((field) => /^stop(?:_sequences|Sequences)?$/.test(field));
  if (rules.stopSequences && !isRefused && stop.length <= most) return stop;
  conversation.gatewayStop = stop;
  return undefined;
}

/**
 * Returns OpenAI's own fields if the target accepts them, and drops them otherwise. `rules` is absent for other
 * vendors' dialects.
 */
export function takeOpenaiFields(conversation: Conversation, rules: ModelRules | undefined): object | undefined {
  // Only OpenAI's reasoning models accept a verbosity other than the default.
  if (conversation.verbosity !== undefined && !(rules?.openaiFields && rules.reasoning !== 'none')) {
    conversation.verbosity = undefined;
    conversation.dropped.add('verbosity');
  }
  if (rules?.openaiFields) return conversation.openaiFields;
  for (const name in conversation.openaiFields) conversation.dropped.add(name);
  return undefined;
}

const NO_ARGUMENTS = new RawJson('{}');

/**
 * Returns a call's arguments as an object, for dialects that require one. Invalid arguments are wrapped as a string, so
 * that the model sees what it wrote.
 */
export function argumentsObject(call: Call): RawJson {
  if (call.arguments.trim() === '') return NO_ARGUMENTS;
  return RawJson.ofObjectText(call.arguments) ?? RawJson.of({ invalid_json: call.arguments });
}
