import type { ModelRules } from '@sluice/core';
import { DEFAULT_RULES } from './default-rules';
import data from './model-facts.json';
import { MAX_NAME_LENGTH, matches, readName, readPattern, withoutDate, type Pattern } from './model-names';

/** One row of a facts file. `rules` and `price` have the same keys as in a target's configuration. */
export interface FactRow {
  /** Provider types. A row without them applies at every host. */
  readonly hosts?: readonly string[];
  readonly models: readonly string[];
  /** True if the row is skipped for a target that names its model with `like`. */
  readonly unless_like?: boolean;
  readonly rules?: Readonly<Record<string, unknown>>;
  readonly price?: Readonly<Record<string, unknown>>;
  readonly source?: string;
  readonly date?: string;
}

export interface FactsFile {
  readonly version: number;
  readonly rows: readonly FactRow[];
}

/** An operator's validated rows, which apply after the built-in rows. */
export interface Overlay {
  /** The format and a hash of the content. The ledger records this text as the version of the overlay's prices. */
  readonly version: string;
  readonly rows: readonly FactRow[];
}

export interface FactPrice {
  readonly rates: Readonly<Record<string, unknown>>;
  readonly version: string;
}

interface RulesRow {
  readonly row: FactRow;
  readonly patterns: readonly Pattern[];
}

/** Clients choose the models under a wildcard, so only this many sets of rules are remembered. */
const MAX_REMEMBERED = 2000;

/** The built-in facts, with an overlay if one is given. An instance never changes its results. */
export class ModelFacts {
  /** The built-in rows. A unit test validates them, so that no start has to. */
  static readonly file: FactsFile = data;

  private readonly rows: RulesRow[] = [];
  private readonly prices = new Map<string, FactPrice>();
  private readonly remembered = new Map<string, ModelRules>();

  constructor(overlay?: Overlay) {
    for (const row of ModelFacts.file.rows) this.add(row, `model-facts:${row.date}`);
    if (overlay !== undefined) for (const row of overlay.rows) this.add(row, overlay.version);
  }

  /** Applies every matching row, and later rows win. `isLike` says that the operator gave the name in `like`. */
  rules(host: string, model: string, isLike = false): ModelRules {
    if (model.length > MAX_NAME_LENGTH) return this.collect(host, model, isLike);
    const key = `${isLike} ${host} ${model}`;
    let rules = this.remembered.get(key);
    if (rules === undefined) {
      if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
      this.remembered.set(key, (rules = this.collect(host, model, isLike)));
    }
    return rules;
  }

  /** True if a row names the model or its family. */
  knows(model: string): boolean {
    return this.hasPattern(model, (pattern) => pattern.join('') !== '-');
  }

  /** True if a row names the model without a wildcard. */
  lists(model: string): boolean {
    return this.hasPattern(model, (pattern) => pattern.length === 1);
  }

  /** Returns the price of exactly this id. A host's prefix is significant, because regions have their own prices. */
  price(host: string, model: string): FactPrice | undefined {
    return this.prices.get(`${host} ${model.toLowerCase().replace(/^models\//, '')}`);
  }

  /** Returns the price of the model that a dated id is a snapshot of. */
  undatedPrice(host: string, model: string): FactPrice | undefined {
    return this.price(host, withoutDate(model));
  }

  private add(row: FactRow, version: string): void {
    if (row.rules !== undefined) this.rows.push({ row, patterns: row.models.map(readPattern) });
    if (row.price === undefined) return;
    for (const host of row.hosts ?? [])
      for (const model of row.models) this.prices.set(`${host} ${model.toLowerCase()}`, { rates: row.price, version });
  }

  private hasPattern(model: string, counts: (pattern: Pattern) => boolean): boolean {
    const name = readName(model);
    return this.rows.some(({ patterns }) => patterns.some((pattern) => counts(pattern) && matches(pattern, name)));
  }

  private collect(host: string, model: string, isLike: boolean): ModelRules {
    const name = readName(model);
    const rules = { ...DEFAULT_RULES };
    for (const { row, patterns } of this.rows) {
      if (row.hosts?.includes(host) === false || (isLike && row.unless_like)) continue;
      if (!patterns.some((pattern) => matches(pattern, name))) continue;
      for (const [key, value] of Object.entries(row.rules ?? {})) Reflect.set(rules, camelCase(key), value);
    }
    return rules;
  }
}

function camelCase(key: string): string {
  return key.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
}
