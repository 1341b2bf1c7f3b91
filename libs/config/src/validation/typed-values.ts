import type { Raw, RawMap } from './section';

/** A number or a boolean in a file, with its original spelling, which is what settings read. */
export class Literal {
  constructor(
    private readonly spelling: string,
    readonly value: number | boolean,
  ) {}

  toString(): string {
    return this.spelling;
  }
}

const parsed = new WeakMap<RawMap, ReadonlyMap<unknown, unknown>>();

/** Records the typed values that a raw mapping was made from, for `typedValueOf`. */
export function rememberTypes(raw: RawMap, values: ReadonlyMap<unknown, unknown>): RawMap {
  parsed.set(raw, values);
  return raw;
}

/** Returns a mapping with its numbers and booleans restored, for the parts of a file that have no schema in Sluice. */
export function typedValueOf(raw: RawMap): Record<string, unknown> {
  return typed(raw, parsed.get(raw)) as Record<string, unknown>;
}

function typed(raw: Raw, value: unknown): unknown {
  if (value instanceof Literal) return value.value;
  if (Array.isArray(raw)) return (raw as Raw[]).map((item, i) => typed(item, (value as unknown[] | undefined)?.[i]));
  if (!(raw instanceof Map)) return raw ?? null;
  const values = new Map(
    [...((value as Map<unknown, unknown> | undefined) ?? [])].map(([key, item]) => [String(key), item]),
  );
  return Object.fromEntries([...(raw as RawMap)].map(([key, item]) => [key, typed(item, values.get(key))]));
}
