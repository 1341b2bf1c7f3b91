import { RulesSection, readPrice } from '@sluice/catalog';
import {
  Field,
  boolean,
  formatPath,
  isMap,
  isRecord,
  mapping,
  names,
  rawOf,
  readSection,
  suggest,
  text,
  type Path,
  type RawMap,
  type Report,
} from '@sluice/config';
import type { FactRow } from '@sluice/model-facts';
import { PRESETS } from '@sluice/providers';
import { implausibleValues } from './plausibility';
import { RefusedUpdate } from './refused-update';

const MAX_ROWS = 2000;
const MAX_NAMES = 20_000;

class RowSection {
  @Field(text) note?: string;
  @Field(names) hosts?: string[];
  @Field(names, 'required') models!: string[];
  @Field(boolean) unlessLike?: boolean;
  @Field(mapping) rules?: RawMap;
  @Field(mapping) price?: RawMap;
  @Field(text) source?: string;
  @Field(text) date?: string;
}

/** Validates a file in Sluice's own format, and returns its rows. Throws a `RefusedUpdate` if anything is wrong. */
export function readRows({ version, rows }: Record<string, unknown>): FactRow[] {
  if (version !== 1) throw new RefusedUpdate(['version: expected 1']);
  if (!Array.isArray(rows) || rows.length > MAX_ROWS)
    throw new RefusedUpdate([`rows: expected a list of at most ${MAX_ROWS} rows`]);
  const problems: string[] = [];
  const report: Report = (path, problem) => problems.push(`${formatPath(path)}: ${problem}`);
  const read = rows.flatMap((row: unknown, index) => readRow(row, ['rows', index], report) ?? []);
  if (read.reduce((sum, { hosts, models }) => sum + models.length * (hosts?.length ?? 1), 0) > MAX_NAMES)
    problems.push(`rows: expected at most ${MAX_NAMES} pairs of a host and a model`);
  if (problems.length > 0) throw new RefusedUpdate(problems);
  return read;
}

function readRow(given: unknown, path: Path, report: Report): FactRow | undefined {
  const section = readSection(RowSection, rawOf(given), path, report);
  if (section === undefined || !isRecord(given)) return undefined;
  const { hosts, models, unlessLike, source, date } = section;
  if ((section.rules ?? section.price) === undefined) report(path, 'expected rules or a price');
  for (const host of hosts ?? [])
    if (!PRESETS.has(host))
      report([...path, 'hosts'], `"${host}" is not a provider type. ${suggest(host, [...PRESETS.keys()])}`);
  if (isMap(section.price)) {
    if (readPrice(section.price, [...path, 'price'], report)?.extendsList)
      report([...path, 'price'], 'expected a complete price');
    if (hosts === undefined || models.some((model) => model.includes('*')))
      report(path, 'a price needs hosts, and model ids without wildcards');
    if (source === undefined || !/^\d{4}-\d\d-\d\d$/.test(date ?? ''))
      report(path, 'a price needs a source, and a date such as 2026-12-30');
  }
  const rules = section.rules && readRules(section.rules, [...path, 'rules'], report);
  const price = section.price && (given.price as FactRow['price']);
  const row = { hosts, models, unless_like: unlessLike, rules, price, source, date };
  for (const problem of implausibleValues(row)) report(path, problem);
  return row;
}

function readRules(raw: RawMap, path: Path, report: Report): FactRow['rules'] {
  if (raw.has('like')) report([...path, 'like'], 'only a target can have this key');
  const given = Object.entries(readSection(RulesSection, raw, path, report) ?? {});
  const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(given.flatMap(([key, value]) => (value === undefined ? [] : [[snakeCase(key), value]])));
}
