import { EFFORTS, MODALITIES, type Effort, type Modality, type ModelRules } from '@sluice/core';

/** The features that every target of a model has. */
export interface Features {
  readonly inputModalities: readonly Modality[];
  readonly functionTools: boolean;
  readonly structuredOutput: boolean;
  readonly webSearch: boolean;
  readonly reasoning: boolean;
  /** How reasoning is controlled, if that is the same for every target. */
  readonly reasoningControl: ModelRules['reasoning'] | undefined;
  readonly efforts: readonly Effort[];
}

/** What a client can rely on, whichever target serves it. A value is `undefined` if it is unknown for any target. */
export interface Capabilities {
  readonly contextWindow: number | undefined;
  readonly maxOutputTokens: number | undefined;
  readonly features: Features | undefined;
}

export function capabilitiesOf(targets: readonly ModelRules[]): Capabilities {
  const least = (limit: 'contextWindow' | 'maxOutputTokens'): number | undefined =>
    Math.min(...targets.map((rules) => rules[limit] ?? 0)) || undefined;
  const contextWindow = least('contextWindow');
  // Without a context window, a model's other rules are defaults and not facts.
  const features = contextWindow === undefined ? undefined : sharedFeatures(targets);
  return { contextWindow, maxOutputTokens: least('maxOutputTokens'), features };
}

function sharedFeatures(targets: readonly ModelRules[]): Features {
  const reasoning = targets.every((rules) => rules.reasoning !== 'none');
  const controls = [...new Set(targets.map((rules) => rules.reasoning))];
  return {
    inputModalities: MODALITIES.filter((kind) => targets.every((rules) => rules.inputModalities.includes(kind))),
    functionTools: targets.every((rules) => rules.functionTools),
    structuredOutput: targets.every((rules) => rules.functionTools && rules.structuredOutput !== 'tool'),
    webSearch: targets.every((rules) => rules.webSearch),
    reasoning,
    reasoningControl: controls.length === 1 ? controls[0] : undefined,
    efforts: EFFORTS.filter((effort) => reasoning && targets.every((rules) => rules.efforts.includes(effort))),
  };
}
