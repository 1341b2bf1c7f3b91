import { hash } from 'node:crypto';
import type { Principal } from '@sluice/auth';
import type { ModelConfig, TargetConfig } from '@sluice/catalog';
import { ModelPattern, invalidRequest, type Endpoint } from '@sluice/core';
import { checkModelName, isObject, type JsonObject } from '@sluice/dialects';
import { checkPermission } from '@sluice/inference';
import { unknownModel, type Route } from '@sluice/routing';
import { wrong, type RequestOverrides } from './request-overrides';

const MAX_FALLBACKS = 5;

const LISTS = [
  ['fallbacks', 'fallbacks'],
  ['context_window_fallbacks', 'contextOverflowFallbacks'],
  ['content_policy_fallbacks', 'contentFilterFallbacks'],
] as const;

/** Guardrails and budgets have already judged the prompt and the token cap, so neither can be replaced. */
const OVERRIDABLE = /^(?:temperature|top_p|top_k|seed|presence_penalty|frequency_penalty|reasoning_effort)$/;

interface Asked {
  readonly caller: Principal;
  readonly model: string;
  readonly endpoint: Endpoint;
}

/** The route with the fallbacks that the client named in place of the configured ones. Each must be one that it may use. */
export function withClientFallbacks(route: Route, wishes: RequestOverrides, asked: Asked): Route {
  const isDisabled = wishes.flag('disable_fallbacks');
  const named = new Map<string, Route>();
  const lists: Partial<Record<(typeof LISTS)[number][1], string[]>> = {};
  for (const [field, property] of LISTS) {
    const choices = isDisabled ? [] : choicesIn(wishes.fields[field], field, asked.model);
    if (choices === undefined) continue;
    lists[property] = choices.map((choice) => {
      // The name goes into the cache's key, and has no star for a wildcard to fill.
      const name = `client:${hash('sha256', JSON.stringify(choice))}`;
      named.set(name, routeOf(choice, route, asked, field));
      return name;
    });
  }
  if (Object.keys(lists).length === 0) return route;
  // LiteLLM takes the ordinary fallbacks for every kind of failure that has no list.
  for (const [, property] of lists.fallbacks ? LISTS : [])
    if (route.config[property].join() === route.config.fallbacks.join()) lists[property] ??= lists.fallbacks;
  const guardrails = new Set([route, ...named.values()].flatMap(({ config }) => config.guardrails));
  return {
    ...route,
    config: { ...route.config, ...lists, guardrails: [...guardrails] },
    table: { find: (name) => named.get(name) ?? route.table.find(name) },
  };
}

/** For `mock_testing_fallbacks`: the route from its first fallback on. The caller must be allowed that model itself. */
export function fromFirstFallback(route: Route, { caller, model }: Asked): Route {
  const [first, ...rest] = route.config.fallbacks.map((name) => new ModelPattern(name).fill(route.captures));
  const next = first === undefined ? undefined : route.table.find(first);
  if (first === undefined || next === undefined) {
    const message = `"mock_testing_fallbacks" asks for a fallback, and the model "${model}" has none.`;
    throw invalidRequest('invalid_value', message, 'mock_testing_fallbacks');
  }
  if (!first.startsWith('client:')) checkPermission(caller, { model: first }, next);
  const { guardrails } = route.config;
  const config: ModelConfig = {
    ...next.config,
    fallbacks: [...rest, ...next.config.fallbacks],
    guardrails,
    cache: undefined,
  };
  return { ...next, config, table: route.table };
}

/** Names, objects with `model`, or the mappings of a config file. `undefined` if it says nothing of this model. */
function choicesIn(given: unknown, field: string, model: string): JsonObject[] | undefined {
  if (given === undefined || given === null) return undefined;
  if (!Array.isArray(given)) throw wrong(field, 'a list');
  const tables = given.filter((item): item is JsonObject => isObject(item) && !Object.hasOwn(item, 'model'));
  const entry = (name: string): unknown => tables.find((table) => Object.hasOwn(table, name))?.[name];
  const items = tables.length === 0 ? (given as unknown[]) : [entry(model) ?? entry('*') ?? []].flat();
  if (items.length > MAX_FALLBACKS) throw wrong(field, `a list of at most ${MAX_FALLBACKS} models`);
  return items.map((item) => {
    const choice = typeof item === 'string' ? { model: item } : item;
    if (!isObject(choice) || typeof choice.model !== 'string') throw wrong(field, 'a list of models');
    return choice;
  });
}

function routeOf({ model, ...overrides }: JsonObject, from: Route, { caller, endpoint }: Asked, field: string): Route {
  const name = checkModelName(model as string);
  const route = from.table.find(name);
  checkPermission(caller, { model: name }, route);
  if (route === undefined) throw unknownModel(name);
  const fixed = Object.entries(overrides).find(
    ([key, value]) => !OVERRIDABLE.test(key) || isObject(value) || Array.isArray(value),
  );
  if (fixed !== undefined) {
    const message = `A fallback cannot replace "${fixed[0].slice(0, 64)}". It can replace only sampling fields such as temperature.`;
    throw invalidRequest('unsupported_request', message, field);
  }
  if (Object.keys(overrides).length === 0) return route;
  const values = new Map(Object.entries(overrides).map(([key, value]) => [key, JSON.stringify(value)]));
  const edited = (config: TargetConfig): TargetConfig => {
    const edits = { defaults: new Map<string, string>(), drop: [], ...config.edits?.get(endpoint), overrides: values };
    return { ...config, edits: new Map([[endpoint, edits]]) };
  };
  return { ...route, targets: route.targets.map((target) => ({ ...target, config: edited(target.config) })) };
}
