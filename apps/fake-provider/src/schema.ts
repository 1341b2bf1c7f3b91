import { isJsonObject, type JsonObject } from './json-fields';
import { invalid } from './api-error';

const MAX_STEPS = 10_000;
const MAX_DEPTH = 100;

/** Returns a small, deterministic value that matches a JSON schema. Gemini's upper-case type names are accepted. */
export function instanceOf(schema: unknown): unknown {
  return new InstanceBuilder(schema).build(schema, [], 0) ?? null;
}

/** Returns the first schema that passes `test`, searching `schema` and its subschemas breadth first. */
export function findSchema(schema: unknown, test: (schema: JsonObject) => boolean): JsonObject | undefined {
  const queue = [schema];
  for (const next of queue) {
    if (!isJsonObject(next)) continue;
    if (test(next)) return next;
    for (const named of [next.properties, next.$defs, next.definitions]) {
      if (isJsonObject(named)) for (const child of Object.values(named)) queue.push(child);
    }
    for (const child of [next.items, next.prefixItems, next.anyOf, next.oneOf, next.allOf].flat()) queue.push(child);
  }
  return undefined;
}

export function isOpenObject(schema: JsonObject): boolean {
  return listOf(schema.type).includes('object') && schema.additionalProperties !== false;
}

class InstanceBuilder {
  private steps = 0;

  constructor(private readonly root: unknown) {}

  /** Builds a value for `schema`. Returns undefined for a recursive reference, so that another branch can be tried. */
  build(schema: unknown, references: readonly string[], depth: number): unknown {
    if (++this.steps > MAX_STEPS || depth > MAX_DEPTH) throw invalid('The schema is too complex.');
    if (!isJsonObject(schema)) return 'fake';
    const { $ref, anyOf, oneOf, allOf, ...rest } = schema;
    const inner = (child: unknown): unknown => this.build(child, references, depth + 1);
    if (typeof $ref === 'string') {
      return references.includes($ref) ? undefined : this.build(this.resolve($ref), [...references, $ref], depth + 1);
    }
    if ('const' in schema) return schema.const;
    if (Array.isArray(schema.enum)) return schema.enum[0];
    if (allOf !== undefined) {
      const values = [...(isJsonObject(rest.properties) ? [rest] : []), ...listOf(allOf)].map(inner);
      return values.every(isJsonObject)
        ? Object.fromEntries(values.flatMap((value) => Object.entries(value)))
        : values[0];
    }
    const options = listOf(anyOf ?? oneOf).filter(isJsonObject);
    if (options.length > 0) {
      const values = options.map((option) => inner({ ...rest, ...option }));
      return values.find((value) => value != null) ?? values.find((value) => value === null);
    }
    return plainValue(schema, inner);
  }

  private resolve(reference: string): unknown {
    const names = reference.split('/').slice(1);
    const found = names.reduce<unknown>(
      (node, name) =>
        typeof node === 'object'
          ? (node as JsonObject | null)?.[name.replaceAll('~1', '/').replaceAll('~0', '~')]
          : null,
      this.root,
    );
    if (!reference.startsWith('#') || found == null) throw invalid(`The schema has no definition for ${reference}.`);
    return found;
  }
}

function plainValue(schema: JsonObject, inner: (child: unknown) => unknown): unknown {
  const types = listOf(schema.type).map((type) => String(type).toLowerCase());
  const implied = schema.items !== undefined ? 'array' : schema.properties !== undefined ? 'object' : 'string';
  switch (types.find((type) => type !== 'null') ?? types[0] ?? implied) {
    case 'object': {
      const properties = isJsonObject(schema.properties) ? schema.properties : {};
      const entries = listOf(schema.required).map((name) => [String(name), inner(properties[String(name)])] as const);
      return entries.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(entries);
    }
    case 'array': {
      const length = Math.min(
        Math.max(Number(schema.minItems) || 0, 1),
        Number(schema.maxItems ?? Infinity),
        MAX_STEPS,
      );
      const items = Array.from({ length }, () => inner(schema.items));
      return items.includes(undefined) ? [] : items;
    }
    case 'integer':
    case 'number':
      return Math.min(Math.max(1, bound(schema.minimum, 1)), bound(schema.maximum, Infinity));
    case 'boolean':
      return true;
    case 'null':
      return null;
    default:
      return 'fake';
  }
}

function bound(value: unknown, otherwise: number): number {
  return typeof value === 'number' ? value : otherwise;
}

function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}
