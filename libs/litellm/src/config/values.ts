/** A value that comes from the environment. `spelling` is how a file of ours reads it. */
export class Reference {
  constructor(
    readonly spelling: string,
    /** Absent while a variable is not set. */
    readonly value: string | undefined,
    readonly variables: readonly string[],
  ) {}
}

export type Value = null | boolean | number | string | Reference | readonly Value[] | Mapping;

export interface Mapping {
  readonly [key: string]: Value | undefined;
}

export type Text = string | Reference;

export function isMapping(value: Value | undefined): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Reference);
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

/** One value alone is a list of one. */
export function listOf(value: Value | undefined): readonly Value[] {
  return isList(value) ? value : value === null || value === undefined ? [] : [value];
}

/** A scalar as it reads now. Blank counts as absent. */
export function textOf(value: Value | undefined): string | undefined {
  const plain = value instanceof Reference ? value.value : value;
  return typeof plain === 'object' || plain === undefined ? undefined : String(plain).trim() || undefined;
}

export function namesOf(value: Value | undefined): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}

/** Joins texts, and keeps the references among them. */
export function joined(...parts: readonly Text[]): Text {
  const references = parts.filter((part) => part instanceof Reference);
  const value = parts.map((part) => (part instanceof Reference ? part.value : part)).join('');
  if (references.length === 0) return value;
  return new Reference(
    parts.map((part) => (part instanceof Reference ? part.spelling : escaped(part))).join(''),
    references.some((part) => part.value === undefined) ? undefined : value,
    references.flatMap(({ variables }) => variables),
  );
}

/** The same text with another value. A reference stays one, so a file that is written with it lacks the change. */
export function changed(text: Text, change: (value: string) => string): Text {
  const value = textOf(text);
  if (value === undefined || change(value) === value) return text;
  return text instanceof Reference ? new Reference(text.spelling, change(value), text.variables) : change(value);
}

/** With the names of variables in place of their values, for what clients are shown. */
export function unresolved(value: Value | undefined): Value | undefined {
  if (value instanceof Reference) return `os.environ/${value.variables.join()}`;
  if (isList(value)) return value.map((item) => unresolved(item) ?? null);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unresolved(item)]));
}

/** As plain data for a file of ours, in which `${` starts a reference. Absent values are left out. */
export function rendered(value: Value | undefined, resolve: (reference: Reference) => unknown): unknown {
  if (value instanceof Reference) return resolve(value);
  if (typeof value === 'string') return escaped(value);
  if (isList(value)) return value.map((item) => rendered(item, resolve));
  if (!isMapping(value)) return value;
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, rendered(item, resolve)]));
}

export function resolved({ value }: Reference): string | null {
  return value === undefined ? null : escaped(value);
}

/** `undefined` for a list or a mapping with nothing in it, so that the file stays short. */
export function unlessEmpty<T extends Mapping | readonly Value[]>(value: T): T | undefined {
  return Object.values(value).some((item) => item !== undefined) ? value : undefined;
}

function escaped(text: string): string {
  return text.replaceAll('${', () => '$${');
}
