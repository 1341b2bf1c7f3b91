import { parseTree } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from '../neutral/dropped';
import { hasType, moveToDescription, subschemas } from '../neutral/schema-tree';

const NEEDS_REWRITING = /"\$ref":|"array"(?!,"items":)/;

/** Constraints that are not in the subset which Gemini documents for an output schema. */
const NOT_ENFORCED = [
  ...['pattern', 'minLength', 'maxLength', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'uniqueItems'],
  ...['not', 'if', 'then', 'else', 'contains', 'minProperties', 'maxProperties', 'propertyNames'],
  ...['dependentRequired', 'dependentSchemas'],
];

/**
 * Rewrites a schema into forms that Gemini accepts: `items` for every array, and no keyword beside a `$ref`. In an
 * output schema, `const` also becomes `enum`, and the constraints that Gemini lacks move to descriptions.
 */
export function geminiSchema(schema: RawJson, use: 'tool' | 'output', dropped: Dropped): RawJson {
  if (use === 'tool' && !NEEDS_REWRITING.test(schema.text)) return schema;
  const root = parseTree(schema.text);
  subschemas(root, (node) => {
    if (use === 'output')
      moveToDescription(
        node,
        NOT_ENFORCED.filter((name) => node.has(name)),
        dropped,
      );
    const constant = node.get('const');
    if (use === 'output' && constant instanceof RawJson && /^["\d-]/.test(constant.text))
      node.set('enum', [constant]).delete('const');
    if (hasType(node, 'array') && !node.has('items') && !node.has('prefixItems')) node.set('items', new Map());
    const reference = node.get('$ref');
    if (reference !== undefined && !node.has('anyOf') && [...node.keys()].some((name) => !name.startsWith('$')))
      node.set('anyOf', [new Map([['$ref', reference]])]).delete('$ref');
  });
  return new RawJson(writeJson(root));
}
