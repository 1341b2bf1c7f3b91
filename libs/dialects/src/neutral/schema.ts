import { JsonReader } from '../json/json-reader';
import { itemsIn, memberOf, parseTree, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';
import { COMBINATORS, membersOf, referenced } from './schema-tree';

export const NO_PARAMETERS = new RawJson('{"type":"object","properties":{}}');

const OBJECT_ROOT = /^\{(?:"\$schema":"[^"]*",)?"type":"object"/;

/** Returns a tool's schema as providers require it: with an object at the root, and no combinators there. */
export function withObjectRoot(schema: RawJson | undefined, dropped: Dropped): RawJson {
  if (schema === undefined) return NO_PARAMETERS;
  if ((OBJECT_ROOT.test(schema.text) && !schema.text.includes('Of":')) || hasPlainRoot(schema)) return schema;
  const root = parseTree(schema.text);
  const combinators = COMBINATORS.filter((name) => root.has(name));
  const base = resolve(root, root);
  const variants = new Map(
    [...membersOf(memberOf(base, 'properties'))].map(([name, value]) => [name, new Set([writeJson(value)])]),
  );
  const required = new Set(itemsIn(base, 'required').map(writeJson));
  for (const name of combinators) {
    const branches = [...new Set(itemsIn(root, name).map((branch) => resolve(branch, root)))];
    const demands = new Map<string, number>();
    for (const branch of branches) {
      for (const [key, value] of membersOf(memberOf(branch, 'properties'))) {
        variants.set(key, (variants.get(key) ?? new Set<string>()).add(writeJson(value)));
      }
      for (const key of new Set(itemsIn(branch, 'required').map(writeJson)))
        demands.set(key, (demands.get(key) ?? 0) + 1);
    }
    for (const [key, count] of demands) if (name === 'allOf' || count === branches.length) required.add(key);
    root.delete(name);
    dropped.add(`schema.${name}`);
  }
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

/** Follows one `$ref` to the schema's own definitions. */
function resolve(node: Tree, root: TreeObject): Tree {
  return referenced(stringIn(node, '$ref') ?? '', root) ?? node;
}
