import type { ModelRules } from '@sluice/core';
import { itemsIn, memberOf, parseTree, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Tool } from './conversation';
import type { Dropped } from './dropped';

export const NO_PARAMETERS = new RawJson('{"type":"object","properties":{}}');

const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'maxItems',
  'uniqueItems',
];
const FALSE = new RawJson('false');

/**
 * Returns a tool's schema as Anthropic and Bedrock require it: with an object at the root, and no combinators there.
 */
function withObjectRoot(schema: RawJson | undefined, dropped: Dropped): RawJson {
  if (schema === undefined) return NO_PARAMETERS;
  if (schema.text.startsWith('{"type":"object"') && !schema.text.includes('Of":')) return schema;
  const root = parseTree(schema.text);
  const combinators = COMBINATORS.filter((name) => root.has(name));
  if (root.has('type') && combinators.length === 0) return schema;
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

/** Follows one `$ref` to the schema's own definitions. */
function resolve(node: Tree, root: TreeObject): Tree {
  const [, section = '', name = ''] = /^#\/(\$defs|definitions)\/(.+)/.exec(stringIn(node, '$ref') ?? '') ?? [];
  return memberOf(root.get(section), name) ?? node;
}

/**
 * Returns true if the schema has an object whose keys the model chooses, which `additionalProperties: false` would
 * forbid.
 */
export function hasFreeFormObject(schema: RawJson): boolean {
  return subschemas(parseTree(schema.text)).some(
    (node) => describesObject(node) && !isClosed(node) && (node.has('additionalProperties') || !node.has('properties')),
  );
}

/** Returns a tool's schema for Claude, and whether Claude should enforce it. */
export function claudeToolSchema(
  { schema, strict }: Tool,
  rules: ModelRules,
  dropped: Dropped,
): { json: RawJson; strict: true | undefined } {
  const root = withObjectRoot(schema, dropped);
  if (strict && rules.structuredOutput === 'native' && !hasFreeFormObject(root))
    return { json: forConstrainedDecoding(root, dropped), strict };
  if (strict) dropped.add('strict');
  return { json: root, strict: undefined };
}

/** Reduces a schema to what Claude can enforce: closed objects, and no bounds. */
export function forConstrainedDecoding(schema: RawJson, dropped: Dropped): RawJson {
  const root = parseTree(schema.text);
  for (const node of subschemas(root)) {
    for (const name of BOUNDS) if (node.delete(name)) dropped.add(`schema.${name}`);
    const minItems = node.get('minItems');
    if (minItems instanceof RawJson && Number(minItems.text) > 1 && node.delete('minItems')) {
      dropped.add('schema.minItems');
    }
    const oneOf = node.get('oneOf');
    if (oneOf !== undefined && !node.has('anyOf')) node.set('anyOf', oneOf).delete('oneOf');
    if (describesObject(node)) node.set('additionalProperties', FALSE);
  }
  return new RawJson(writeJson(root));
}

/** Returns true if OpenAI accepts the schema in strict mode. */
export function isOpenaiStrict(schema: RawJson): boolean {
  const root = parseTree(schema.text);
  if (stringIn(root, 'type') !== 'object' || root.has('anyOf')) return false;
  return subschemas(root).every((node) => {
    if (node.has('oneOf') || node.has('allOf')) return false;
    if (!describesObject(node)) return true;
    const required = new Set(itemsIn(node, 'required').map((name) => JSON.parse(writeJson(name)) as unknown));
    return isClosed(node) && [...membersOf(node.get('properties')).keys()].every((name) => required.has(name));
  });
}

/** Returns the root and every schema inside it. A map of properties is not a schema, even if one is named `minimum`. */
function subschemas(root: TreeObject): TreeObject[] {
  const found = [root];
  for (const node of found) {
    const named = ['properties', '$defs', 'definitions'].flatMap((name) => [...membersOf(node.get(name)).values()]);
    const listed = ['items', 'prefixItems', 'additionalProperties', ...COMBINATORS].flatMap(
      (name) => node.get(name) ?? [],
    );
    for (const child of named.concat(listed)) if (child instanceof Map) found.push(child);
  }
  return found;
}

function membersOf(tree: Tree | undefined): ReadonlyMap<string, Tree> {
  return tree instanceof Map ? tree : new Map<string, Tree>();
}

function describesObject(node: TreeObject): boolean {
  return node.has('properties') || writeJson(node.get('type') ?? null).includes('"object"');
}

function isClosed(node: TreeObject): boolean {
  const additional = node.get('additionalProperties');
  return additional instanceof RawJson && additional.text === 'false';
}
