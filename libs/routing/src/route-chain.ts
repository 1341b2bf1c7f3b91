import { ModelPattern } from '@sluice/core';
import type { Route } from './model-table';

export type FallbackList = 'fallbacks' | 'contextOverflowFallbacks' | 'contentFilterFallbacks';

/** The most models that one request tries. Wildcards that fall back to each other could produce new names for ever. */
const MAX_CHAIN = 16;

/** The models that one request may try, in order, each once. A fallback's own fallbacks join the end. */
export class RouteChain {
  /** The fallbacks that are still to be tried. */
  private pending: Route[] = [];
  private readonly tried: Route[];

  constructor(public current: Route) {
    this.tried = [current];
  }

  /** Moves to the next ordinary fallback, and returns false if there is none. */
  advance(): boolean {
    this.pending.push(...this.untried([this.current], 'fallbacks'));
    for (let next = this.pending.shift(); next !== undefined; next = this.pending.shift()) {
      if (!this.mayTry(next)) continue;
      this.tried.push((this.current = next));
      return true;
    }
    return false;
  }

  /** Replaces the pending fallbacks with the given list of the models tried so far. Returns false if none is left. */
  divert(list: FallbackList): boolean {
    const [next, ...rest] = this.untried(this.tried, list);
    if (next === undefined) return false;
    this.tried.push((this.current = next));
    this.pending = rest;
    return true;
  }

  canDivert(list: FallbackList): boolean {
    for (const route of this.tried) {
      if (route.config[list].length > 0 && this.untried([route], list).length > 0) return true;
    }
    return false;
  }

  private untried(routes: readonly Route[], list: FallbackList): Route[] {
    return routes
      .flatMap(({ config, table, captures }) =>
        config[list].flatMap((name) => table.find(new ModelPattern(name).fill(captures)) ?? []),
      )
      .filter((route) => this.mayTry(route));
  }

  private mayTry(route: Route): boolean {
    const isSame = (other: Route): boolean =>
      other.config === route.config && other.captures.every((capture, i) => capture === route.captures[i]);
    return this.tried.length < MAX_CHAIN && !this.tried.some(isSame);
  }
}
