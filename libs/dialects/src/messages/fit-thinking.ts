import type { ModelRules } from '@sluice/core';
import type { Fitting } from '../fitting/fitting';
import { objectOf, objectsOf, textOf } from '../json/json-value';
import { budgetOf, effortOf } from '../neutral/settings';
import { MIN_BUDGET, budgetWithin } from './claude-settings';

/** Gives `thinking` a form that this Claude model accepts, and keeps a budget below a token cap that was lowered. */
export function fitThinking(fitting: Fitting, rules: ModelRules, wasCapLowered: boolean): void {
  if (rules.family !== 'claude') return;
  const { budget_tokens: budget, ...thinking } = objectOf(fitting.get('thinking'));
  if (thinking.type === undefined) return;
  if (thinking.type === 'disabled') {
    if (rules.reasoning === 'effort' && !rules.efforts.includes('none')) fitting.drop('thinking');
  } else if (rules.reasoning === 'none') turnThinkingOff(fitting);
  // The models that refuse sampling also refuse a budget. The first models with effort levels accept both.
  else if (typeof budget === 'number' && rules.reasoning === 'effort' && rules.sampling === 'none')
    makeAdaptive(fitting, rules);
  else if (thinking.type === 'adaptive' ? rules.reasoning === 'budget' : wasCapLowered) fitBudget(fitting);
}

/** Gives `thinking` and the effort the form that a model of any family has asked for in a refusal. */
export function fitRefusedThinking(fitting: Fitting, rules: ModelRules): void {
  const { type } = objectOf(fitting.get('thinking'));
  if (rules.reasoning === 'effort' && type === 'enabled') makeAdaptive(fitting, rules);
  if (rules.reasoning !== 'budget') return;
  if (type === 'adaptive') fitBudget(fitting);
  const { effort, ...config } = objectOf(fitting.get('output_config'));
  if (effort !== undefined)
    fitting.set('output_config', Object.keys(config).length > 0 ? config : undefined, 'output_config.effort');
}

function makeAdaptive(fitting: Fitting, rules: ModelRules): void {
  const { budget_tokens: budget, ...thinking } = objectOf(fitting.get('thinking'));
  fitting.set('thinking', { ...thinking, type: 'adaptive' }, 'thinking.budget_tokens');
  const config = objectOf(fitting.get('output_config'));
  if (config.effort === undefined && typeof budget === 'number')
    fitting.set('output_config', { ...config, effort: effortOf({ budget }, rules) });
}

/** Gives `thinking` a budget below the token cap. */
function fitBudget(fitting: Fitting): void {
  const { budget_tokens: budget, ...thinking } = objectOf(fitting.get('thinking'));
  const cap = Number(fitting.get('max_tokens') ?? Infinity);
  if (typeof budget === 'number' && budget < cap) return;
  if (cap <= MIN_BUDGET) return turnThinkingOff(fitting);
  const wanted = budgetOf({ budget: typeof budget === 'number' ? budget : undefined });

  fitting.set('thinking', { ...thinking, type: 'enabled', budget_tokens: budgetWithin(cap, wanted) }, 'thinking');
}

export function turnThinkingOff(fitting: Fitting): void {
  fitting.drop('thinking');
  // Anthropic rejects an edit that clears thinking when thinking is off.
  const management = objectOf(fitting.get('context_management'));
  const edits = objectsOf(management.edits).filter(({ type }) => !textOf(type).startsWith('clear_thinking'));
  fitting.set('context_management', edits.length > 0 ? { ...management, edits } : undefined);
}
