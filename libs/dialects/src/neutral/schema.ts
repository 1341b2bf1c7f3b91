import { unsupportedByTarget } from '@sluice/core';
import { JsonReader } from '../json/json-reader';
import { itemsIn, parseTree, stringIn, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';
import { COMBINATORS, MAX_GROWTH, membersOf, referenced } from './schema-tree';

const NO_PARAMETERS = new RawJson('{"type":"object","properties":{}}');

/** The limits on the search for required names: nested unions and references, and schemas and names visited. */
const MAX_UNION_DEPTH = 32;
const MAX_UNION_STEPS = 2000;

const OBJECT_ROOT = /^\{(?:"\$schema":"[^"]*",)?"type":"object"/;

/** Returns a tool's schema as providers require it: with an object at the root, and no combinators there. */
export function withObjectRoot(schema: RawJson | undefined, dropped: Dropped): RawJson {
  if (schema === undefined) return NO_PARAMETERS;
  if ((OBJECT_ROOT.test(schema.text) && !schema.text.includes('Of":')) || hasPlainRoot(schema)) return schema;
  const root = parseTree(schema.text);
  const variants = new Map<string, Set<string>>();
  const parts = new Set([root]);
  // References to schemas inside one another copy the innermost properties once for each level.
  let left = MAX_GROWTH * schema.text.length;
  for (const part of parts) {
    for (const [name, value] of membersOf(part.get('properties'))) {
      const text = writeJson(value);
      if ((left -= text.length) < 0)
        throw unsupportedByTarget(`a tool schema whose references make it over ${MAX_GROWTH} times as long`, 'tools');
      variants.set(name, (variants.get(name) ?? new Set<string>()).add(text));
    }
    for (const keyword of ['$ref', ...COMBINATORS]) for (const inner of partsOf(part, keyword, root)) parts.add(inner);
  }
  const required = requiredNames(root);
  for (const name of COMBINATORS) if (root.delete(name)) dropped.add(`schema.${name}`);
  const either = ([...texts]: Set<string>): RawJson =>
    new RawJson(texts.length === 1 ? (texts[0] as string) : `{"anyOf":[${texts.join()}]}`);
  root
    .set('type', RawJson.of('object'))
    .set('properties', new Map([...variants].map(([name, texts]) => [name, either(texts)])));
  if (required.size > 0) root.set('required', new RawJson(`[${[...required].join()}]`));
  root.delete('$ref');
  return new RawJson(writeJson(root));
}

/** Returns true if the root has one type and no combinator. The schema is scanned, which costs less than parsing it. */
function hasPlainRoot(schema: RawJson): boolean {
  const reader = new JsonReader(Buffer.from(schema.text));
  let isTyped = false;
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    if (COMBINATORS.includes(name)) return false;
    isTyped ||= name === 'type' && reader.peek() === 'string';
    reader.skipValue();
  }
  return isTyped;
}

/** Returns the schemas under a `$ref` or a combinator that an object can match. */
function partsOf(node: TreeObject, keyword: string, root: TreeObject): TreeObject[] {
  const parts = keyword === '$ref' ? [referenced(stringIn(node, keyword) ?? '', root)] : itemsIn(node, keyword);
  return parts
    .filter((part) => part instanceof Map)
    .filter((part) => (stringIn(part, 'type') ?? 'object') === 'object');
}

/** Returns the names, as JSON, that every alternative requires. Beyond the limits, names are left optional. */
function requiredNames(root: TreeObject): ReadonlySet<string> {
  let steps = 0;
  const open = new Set<TreeObject>();
  const visit = (node: TreeObject): Set<string> | undefined => {
    // A schema that refers back to itself adds no alternative.
    if (open.has(node)) return undefined;
    if (open.size > MAX_UNION_DEPTH || steps > MAX_UNION_STEPS) return new Set();
    const names = new Set(itemsIn(node, 'required').map(writeJson));
    steps += 1 + itemsIn(node, 'required').length;
    open.add(node);
    let isCircular = false;
    for (const keyword of ['$ref', ...COMBINATORS]) {
      steps += itemsIn(node, keyword).length;
      const parts = partsOf(node, keyword, root);
      const branches = parts.flatMap((part) => visit(part) ?? []);
      isCircular ||= parts.length > 0 && branches.length === 0;
      const counts = new Map<string, number>();
      for (const branch of branches) for (const name of branch) counts.set(name, (counts.get(name) ?? 0) + 1);
      for (const [name, count] of counts) if (keyword === 'allOf' || count === branches.length) names.add(name);
    }
    open.delete(node);
    return isCircular && names.size === 0 ? undefined : names;
  };
  return visit(root) ?? new Set();
}
