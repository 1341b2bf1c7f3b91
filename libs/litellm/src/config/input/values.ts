/** A value that comes from the environment. `spelling` is how a Sluice file refers to it, such as `${NAME}`. */
export class Reference {
  constructor(
    readonly spelling: string,
    /** The current value. Absent if any of the variables is not set. */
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

/** Returns a value as a list. A single value counts as a list of one. */
export function listOf(value: Value | undefined): readonly Value[] {
  return isList(value) ? value : value === null || value === undefined ? [] : [value];
}

/** Returns a scalar's current value as text. Blank counts as absent. */
export function textOf(value: Value | undefined): string | undefined {
  const plain = value instanceof Reference ? value.value : value;
  return typeof plain === 'object' || plain === undefined ? undefined : String(plain).trim() || undefined;
}

export function namesOf(value: Value | undefined): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}

export function referencesIn(value: Value | undefined): Reference[] {
  if (value instanceof Reference) return [value];
  return isList(value) || isMapping(value) ? Object.values(value).flatMap(referencesIn) : [];
}

/** Concatenates texts. The result is a reference if any part is one. */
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

/** Applies `change` to a text's value. A reference keeps its spelling, so an imported file does not get the change. */
export function changed(text: Text, change: (value: string) => string): Text {
  const value = textOf(text);
  if (value === undefined || change(value) === value) return text;
  return text instanceof Reference ? new Reference(text.spelling, change(value), text.variables) : change(value);
}

/** Replaces each reference with the names of its variables, for output that clients can see. */
export function unresolved(value: Value | undefined): Value | undefined {
  if (value instanceof Reference) return `os.environ/${value.variables.join()}`;
  if (isList(value)) return value.map((item) => unresolved(item) ?? null);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unresolved(item)]));
}

/** Converts a value to plain data for a Sluice file, in which `${` must be escaped. Absent values are left out. */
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

/** Returns `undefined` for an empty list or mapping, so that the translated file stays short. */
export function unlessEmpty<T extends Mapping | readonly Value[]>(value: T): T | undefined {
  return Object.values(value).some((item) => item !== undefined) ? value : undefined;
}

function escaped(text: string): string {
  return text.replaceAll('${', () => '$${');
}
