import { hash } from 'node:crypto';
import type { Principal } from '@sluice/auth';
import type { ModelConfig, TargetConfig } from '@sluice/catalog';
import { ModelPattern, invalidRequest, type BodyEdits, type Endpoint } from '@sluice/core';
import { checkModelName, isObject, type JsonObject } from '@sluice/dialects';
import { checkPermission } from '@sluice/inference';
import { unknownModel, type Route } from '@sluice/routing';
import { invalidField, type RequestOverrides } from './request-overrides';

const MAX_FALLBACKS = 5;

const LISTS = [
  ['fallbacks', 'fallbacks'],
  ['context_window_fallbacks', 'contextOverflowFallbacks'],
  ['content_policy_fallbacks', 'contentFilterFallbacks'],
] as const;

/**
 * The fields that a fallback may override. The prompt and the token cap are not among them, because guardrails and
 * budgets have already checked those.
 */
const OVERRIDABLE = /^(?:temperature|top_p|top_k|seed|presence_penalty|frequency_penalty|reasoning_effort)$/;

interface FallbackContext {
  readonly principal: Principal;
  readonly model: string;
  readonly endpoint: Endpoint;
}

/**
 * Returns the route with the client's fallbacks in place of the configured ones. The principal must be allowed to use
 * each of them.
 */
export function withClientFallbacks(route: Route, overrides: RequestOverrides, context: FallbackContext): Route {
  const isDisabled = overrides.flag('disable_fallbacks');
  const named = new Map<string, Route>();
  const lists: Partial<Record<(typeof LISTS)[number][1], string[]>> = {};
  for (const [field, property] of LISTS) {
    const choices = isDisabled ? [] : choicesIn(overrides.fields[field], field, context.model);
    if (choices === undefined) continue;
    lists[property] = choices.map((choice) => {
      // The name becomes part of the cache key. A hash contains no `*` that a wildcard could fill in.
      const name = `client:${hash('sha256', JSON.stringify(choice))}`;
      named.set(name, routeOf(choice, route, context, field));
      return name;
    });
  }
  if (Object.keys(lists).length === 0) return route;
  // LiteLLM uses the ordinary fallbacks for every kind of failure that has no list of its own.
  for (const [, property] of lists.fallbacks ? LISTS : [])
    if (route.config[property].join() === route.config.fallbacks.join()) lists[property] ??= lists.fallbacks;
  const guardrails = new Set([route, ...named.values()].flatMap(({ config }) => config.guardrails));
  return {
    ...route,
    config: { ...route.config, ...lists, guardrails: [...guardrails] },
    table: { find: (name) => named.get(name) ?? route.table.find(name) },
  };
}

/**
 * Returns the route that starts at the first fallback, for `mock_testing_fallbacks`. The principal must be allowed to
 * use that model directly.
 */
export function fromFirstFallback(route: Route, { principal, model }: FallbackContext): Route {
  const [first, ...rest] = route.config.fallbacks.map((name) => new ModelPattern(name).fill(route.captures));
  const next = first === undefined ? undefined : route.table.find(first);
  if (first === undefined || next === undefined) {
    const message = `"mock_testing_fallbacks" asks for a fallback, and the model "${model}" has none.`;
    throw invalidRequest('invalid_value', message, 'mock_testing_fallbacks');
  }
  if (!first.startsWith('client:')) checkPermission(principal, { model: first }, next);
  const { guardrails } = route.config;
  const config: ModelConfig = {
    ...next.config,
    fallbacks: [...rest, ...next.config.fallbacks],
    guardrails,
    cache: undefined,
  };
  return { ...next, config, table: route.table };
}

/**
 * Reads a list of fallbacks, given as names, as objects with `model`, or as the mappings of a config file. Returns
 * `undefined` if the field is absent or null.
 */
function choicesIn(given: unknown, field: string, model: string): JsonObject[] | undefined {
  if (given === undefined || given === null) return undefined;
  if (!Array.isArray(given)) throw invalidField(field, 'a list');
  const tables = given.filter((item): item is JsonObject => isObject(item) && !Object.hasOwn(item, 'model'));
  const entry = (name: string): unknown => tables.find((table) => Object.hasOwn(table, name))?.[name];
  const items = tables.length === 0 ? (given as unknown[]) : [entry(model) ?? entry('*') ?? []].flat();
  if (items.length > MAX_FALLBACKS) throw invalidField(field, `a list of at most ${MAX_FALLBACKS} models`);
  return items.map((item) => {
    const choice = typeof item === 'string' ? { model: item } : item;
    if (!isObject(choice) || typeof choice.model !== 'string') throw invalidField(field, 'a list of models');
    return choice;
  });
}

function routeOf(
  { model, ...fieldOverrides }: JsonObject,
  from: Route,
  { principal, endpoint }: FallbackContext,
  field: string,
): Route {
  const name = checkModelName(model as string);
  const route = from.table.find(name);
  checkPermission(principal, { model: name }, route);
  if (route === undefined) throw unknownModel(name);
  const disallowed = Object.entries(fieldOverrides).find(
    ([key, value]) => !OVERRIDABLE.test(key) || isObject(value) || Array.isArray(value),
  );
  if (disallowed !== undefined) {
    const message = `A fallback cannot replace "${disallowed[0].slice(0, 64)}". It can replace only sampling fields such as temperature.`;
    throw invalidRequest('unsupported_request', message, field);
  }
  if (Object.keys(fieldOverrides).length === 0) return route;
  const values = new Map(Object.entries(fieldOverrides).map(([key, value]) => [key, JSON.stringify(value)]));
  const edited = (config: TargetConfig): TargetConfig => {
    const edits: BodyEdits = {
      defaults: new Map<string, string>(),
      drop: [],
      ...config.edits?.get(endpoint),
      overrides: values,
    };
    return { ...config, edits: new Map([[endpoint, edits]]) };
  };
  return { ...route, targets: route.targets.map((target) => ({ ...target, config: edited(target.config) })) };
}
