import type { Input } from '../json/json-input';
import { parseTree, stringIn, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import { subschemas } from '../neutral/schema-tree';

const SNAKE_CASE = /^(?:any_of|(?:min|max)_(?:items|length|properties)|property_ordering)$/;
const COUNTS = /^(?:min|max)(?:Items|Length|Properties)$/;

/** Reads a schema from its JSON Schema field, or else from the field that has Google's OpenAPI subset. */
export function readSchema(parent: Input, jsonSchema: string, openApi: string): RawJson | undefined {
  const standard = parent.object(jsonSchema);
  const given = standard ?? parent.object(openApi);
  if (given === undefined) return undefined;
  const text = writeJson(given.value);
  if (standard !== undefined) return new RawJson(text);
  const root = parseTree(text);
  subschemas(root, toJsonSchema);
  return new RawJson(writeJson(root));
}

/** Google's subset has types in capitals, counts in strings, and `nullable` in place of a null type. */
function toJsonSchema(node: TreeObject): void {
  for (const [given, value] of [...node]) {
    const name = SNAKE_CASE.test(given) ? given.replace(/_(.)/, (_, letter: string) => letter.toUpperCase()) : given;
    if (name !== given) node.set(name, value).delete(given);
    const count = COUNTS.test(name) ? stringIn(node, name) : undefined;
    if (count !== undefined && /^\d+$/.test(count)) node.set(name, RawJson.of(Number(count)));
  }
  node.delete('propertyOrdering');
  if (stringIn(node, 'format') === 'enum') node.delete('format');
  const type = stringIn(node, 'type')?.toLowerCase();
  const values = node.get('enum');
  // The values of an enum are strings even if its type is a number.
  if (Array.isArray(values) && (type === 'integer' || type === 'number'))
    node.set(
      'enum',
      values.map((value) => new RawJson(writeJson(value).replace(/^"(-?(?:0|[1-9]\d*)(?:\.\d+)?)"$/, '$1'))),
    );
  const isNullable = writeJson(node.get('nullable') ?? false) === 'true';
  node.delete('nullable');
  if (type === 'type_unspecified') node.delete('type');
  else if (type !== undefined) node.set('type', isNullable ? [RawJson.of(type), RawJson.of('null')] : RawJson.of(type));
  if (!isNullable) return;
  const [choices, alternatives] = [node.get('enum'), node.get('anyOf')];
  if (Array.isArray(choices)) choices.push(RawJson.of(null));
  if (Array.isArray(alternatives)) alternatives.push(new Map([['type', RawJson.of('null')]]));
}
