import { EFFORTS, type ModelRules } from '@sluice/core';
import { objectOf } from '../json/json-value';
import { effortOf } from '../neutral/settings';
import { checkStopSequences } from '../stop/stop-matcher';
import type { Fitting } from './fitting';

/** Each sampling field, with the value that even a model without sampling accepts. */
const SAMPLING_DEFAULTS: readonly (readonly [name: string, accepted: unknown])[] = [
  ['temperature', 1],
  ['top_p', 1],
  ['top_k', undefined],
  ['frequency_penalty', 0],
  ['presence_penalty', 0],
  ['logit_bias', undefined],
  ['logprobs', false],
  ['top_logprobs', 0],
];

/** The fields that carry the request itself or bound its cost, which no rule can remove. */
const ESSENTIAL =
  /^(?:model|messages|input|contents|(?:generation|inference)Config|stream|max_(?:completion_|output_)?tokens)$/;

export function fitDroppedFields(fitting: Fitting, { droppedFields }: ModelRules): void {
  for (const name of droppedFields) if (!ESSENTIAL.test(name)) fitting.drop(name);
}

/** Lowers a token cap to the model's maximum output. */
export function fitTokenCap(fitting: Fitting, { maxOutputTokens }: ModelRules, name: string): void {
  if (maxOutputTokens === undefined) return;
  const cap = fitting.get(name);
  if (typeof cap === 'number' && cap > maxOutputTokens) fitting.set(name, maxOutputTokens, name);
}

/** Removes the sampling fields that the model refuses. `effort` is the effort that the request will have. */
export function fitSampling(fitting: Fitting, rules: ModelRules, effort?: unknown): void {
  if (rules.sampling === 'all') return;
  if (rules.sampling === 'temperature-or-top-p') {
    if (fitting.get('top_p') !== undefined && fitting.get('temperature') !== undefined) fitting.drop('top_p');
    return;
  }
  if (effort === 'none' && rules.family !== 'claude' && rules.efforts.includes('none')) return;
  for (const [name, accepted] of SAMPLING_DEFAULTS) {
    const value = fitting.get(name);
    if (value !== undefined && value !== accepted) fitting.drop(name);
  }
}

/**
 * Moves the effort to the nearest level that the model accepts, and returns the effort that will be sent. The effort
 * is the field `name`, or that field's member `effort` if `isNested`.
 */
export function fitEffort(fitting: Fitting, rules: ModelRules, name: string, isNested: boolean): unknown {
  // An unknown model also has the rule `none`, so only an OpenAI model with known limits is sure to refuse an effort.
  const refusesAny = rules.reasoning === 'none' && rules.openaiFields && rules.maxOutputTokens !== undefined;
  if (rules.reasoning !== 'effort' && !refusesAny) return undefined;
  const field = fitting.get(name);
  const given = isNested ? objectOf(field).effort : field;
  const effort = EFFORTS.find((level) => level === given);
  if (effort === undefined || (!refusesAny && rules.efforts.includes(effort))) return given;
  const efforts = rules.family === 'claude' ? rules.efforts.filter((level) => level !== 'none') : rules.efforts;
  const nearest = refusesAny ? undefined : effortOf({ effort }, { ...rules, efforts });
  if (isNested) fitting.set(name, { ...objectOf(field), effort: nearest }, `${name}.effort`);
  else fitting.set(name, nearest, name);
  return nearest;
}

/** Removes the stop sequences if the model takes none, and returns those that the gateway must then apply. */
export function takeStopSequences(fitting: Fitting, rules: ModelRules, name: string): string[] | undefined {
  if (rules.stopSequences && !rules.droppedFields.includes(name)) return undefined;
  const given = fitting.get(name);
  if (given === undefined) return undefined;
  const list: unknown[] = Array.isArray(given) ? given : [given];
  if (!list.every((sequence) => typeof sequence === 'string')) return undefined;
  checkStopSequences(list);
  fitting.set(name, undefined);
  return list.length === 0 ? undefined : list;
}
