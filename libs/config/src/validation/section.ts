import { IsOptional, validateSync } from 'class-validator';
import type { Kind } from './kinds';
import { suggest, type Path, type Report } from './problems';

/** A config value before validation. Every scalar is text, so that `3.10` and `007` keep their spelling. */
export type Raw = string | undefined | readonly Raw[] | RawMap;
export type RawMap = ReadonlyMap<string, Raw>;

export interface FieldSpec {
  readonly property: string;
  /** The property's name in snake case, which is its key in the file. */
  readonly key: string;
  readonly kind: Kind;
}

type Section<T> = new () => T;

const FIELDS = new Map<object, FieldSpec[]>();

/** Declares a property of a section class as a key in the file. */
export function Field(kind: Kind, presence: 'required' | 'optional' = 'optional'): PropertyDecorator {
  return (prototype, symbol) => {
    const property = String(symbol);
    const key = property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    FIELDS.set(prototype.constructor, [...(FIELDS.get(prototype.constructor) ?? []), { property, key, kind }]);
    for (const rule of presence === 'required' ? kind.rules : [IsOptional(), ...kind.rules]) rule(prototype, property);
  };
}

export function describeSection(section: Section<object>): readonly FieldSpec[] {
  const parent = Object.getPrototypeOf(section) as Section<object>;
  return [...(FIELDS.has(parent) ? describeSection(parent) : []), ...(FIELDS.get(section) ?? [])];
}

export function isMap(raw: Raw): raw is RawMap {
  return raw instanceof Map;
}

/** Reads a mapping into an instance of a section class. Returns `undefined` if any value is invalid or missing. */
export function readSection<T extends object>(
  section: Section<T>,
  raw: Raw,
  path: Path,
  report: Report,
): T | undefined {
  const fields = describeSection(section);
  const keys = fields.map(({ key }) => key);
  if (!isMap(raw)) {
    report(path, `expected a mapping with the keys ${keys.join(', ')}`);
    return undefined;
  }
  for (const key of raw.keys()) {
    if (!keys.includes(key)) report([...path, key], `unknown key. ${suggest(key, keys)}`);
  }
  const instance = new section();
  for (const { property, key, kind } of fields) {
    const value = typeof raw.get(key) === 'string' ? (raw.get(key) as string).trim() : raw.get(key);
    if (value === undefined || value === '') continue;
    const { fromText, fromCollection = () => value } = kind;
    Object.assign(instance, {
      [property]: typeof value === 'string' ? fromText(value) : fromCollection(value, [...path, key], report),
    });
  }
  // With strictGroups, the rules that are marked API_ONLY are skipped.
  const invalid = new Set(validateSync(instance, { strictGroups: true }).map((error) => error.property));
  for (const { property, key, kind } of fields) {
    if (invalid.has(property)) report([...path, key], describeProblem(kind, raw.get(key)));
  }
  return invalid.size === 0 ? instance : undefined;
}

function describeProblem(kind: Kind, value: Raw): string {
  if (value === undefined || value === '') return `missing; expected ${kind.expected}`;
  const quoted = typeof value === 'string' && !kind.sensitive ? `, not ${JSON.stringify(value.slice(0, 80))}` : '';
  return `expected ${kind.expected}${quoted}`;
}
