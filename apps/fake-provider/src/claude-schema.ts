import { isJsonObject, type JsonObject } from './json-fields';
import { findSchema, isOpenObject } from './schema';

const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'uri', 'ipv4', 'ipv6', 'uuid'];

/** Returns the reason why Claude refuses an output schema, or undefined if the schema is in Claude's subset. */
export function outputSchemaError(schema: unknown): string | undefined {
  const refused = findSchema(schema, (node) => keywordError(node) !== undefined);
  if (refused !== undefined) return keywordError(refused);
  return isRecursive(schema)
    ? 'Circular reference detected in schema definitions. Self-referencing or mutually-referencing definitions are not supported.'
    : undefined;
}

function keywordError(node: JsonObject): string | undefined {
  if (isOpenObject(node)) return "For 'object' type, 'additionalProperties' must be explicitly set to false";
  if ('not' in node) return "Schema keyword 'not' is not supported";
  const bound = ['minProperties', 'maxProperties'].find((name) => name in node);
  if (bound !== undefined) return `For 'object' type, property '${bound}' is not supported`;
  if (typeof node.format !== 'string' || FORMATS.includes(node.format)) return undefined;
  return `For 'string' type, format '${node.format}' is not supported`;
}

/** Removes each definition that refers to no remaining one. Only a cycle keeps definitions from being removed. */
function isRecursive(schema: unknown): boolean {
  if (!isJsonObject(schema)) return false;
  if (referencesIn(schema).has('#')) return true;
  const remaining = new Map<string, Set<string>>();
  const referrers = new Map<string, string[]>();
  for (const section of ['$defs', 'definitions']) {
    const definitions = schema[section];
    if (!isJsonObject(definitions)) continue;
    for (const [name, definition] of Object.entries(definitions)) {
      remaining.set(`#/${section}/${name}`, referencesIn(definition));
      referrers.set(`#/${section}/${name}`, []);
    }
  }
  for (const [name, references] of remaining) {
    for (const reference of references) {
      if (remaining.has(reference)) referrers.get(reference)?.push(name);
      else references.delete(reference);
    }
  }
  const removed = [...remaining].flatMap(([name, references]) => (references.size === 0 ? name : []));
  for (const name of removed) {
    for (const referrer of referrers.get(name) ?? []) {
      const references = remaining.get(referrer);
      if (references?.delete(name) === true && references.size === 0) removed.push(referrer);
    }
  }
  return removed.length < remaining.size;
}

function referencesIn(schema: unknown): Set<string> {
  const references = new Set<string>();
  findSchema(schema, ({ $ref }) => {
    if (typeof $ref === 'string') references.add($ref);
    return false;
  });
  return references;
}
