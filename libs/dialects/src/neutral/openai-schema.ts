import type { ModelRules } from '@sluice/core';
import { itemsIn, parseTree, stringIn, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';
import { modelToolSchema } from './model-schema';
import { withObjectRoot } from './schema';
import {
  childrenOf,
  describesObject,
  hasType,
  isClosed,
  membersOf,
  moveToDescription,
  subschemas,
} from './schema-tree';

const UNICODE_CLASS = /\\[pP]\{/;
/** An object or an array that may lack its `properties` or `items`. Schemas almost always list those next. */
const MAYBE_INCOMPLETE = /"object"(?!,"properties":)|"array"(?!,"items":)/;

const NOT_STRICT = [
  ...['oneOf', 'allOf', 'not', 'if', 'then', 'else', 'dependentRequired', 'dependentSchemas', 'dependencies'],
  ...['patternProperties', 'propertyNames', 'unevaluatedProperties', 'minProperties', 'maxProperties'],
  ...['uniqueItems', 'contains', 'minContains', 'maxContains', 'unevaluatedItems'],
];
const STRICT_FORMATS = /^(?:date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;
const LOOKAROUND = /\(\?<?[=!]/;
/** The limits of strict mode. `characters` counts the names of properties and definitions, and the literal values. */
const STRICT_LIMITS = { properties: 5000, depth: 10, enumValues: 1000, characters: 120_000 };
/** An enum with more values than this may have only so many characters. */
const LARGE_ENUM = { values: 250, characters: 15_000 };

/** Returns a tool's schema as OpenAI and compatible servers accept it. */
export function openaiToolSchema(schema: RawJson | undefined, rules: ModelRules, dropped: Dropped): RawJson {
  return openaiSchema(modelToolSchema(withObjectRoot(schema, dropped), rules, dropped), rules, dropped);
}

/** Moves the patterns that OpenAI cannot compile to descriptions, and adds the `properties` and `items` that it requires. */
export function openaiSchema(schema: RawJson, { openaiFields }: ModelRules, dropped: Dropped): RawJson {
  const { text } = schema;
  if (!UNICODE_CLASS.test(text) && !MAYBE_INCOMPLETE.test(text) && !(openaiFields && LOOKAROUND.test(text)))
    return schema;
  const isRefused = (pattern: string): boolean =>
    UNICODE_CLASS.test(withoutLiterals(pattern)) || (openaiFields && LOOKAROUND.test(withoutLiterals(pattern)));
  const root = parseTree(text);
  subschemas(root, (node) => {
    const refused = isRefused(stringIn(node, 'pattern') ?? '') ? ['pattern'] : [];
    if ([...membersOf(node.get('patternProperties')).keys()].some(isRefused)) {
      // Without its patterns, `additionalProperties` would also apply to the keys that they allowed.
      refused.push(...['patternProperties', 'additionalProperties'].filter((name) => node.has(name)));
    }
    moveToDescription(node, refused, dropped);
    // A server that compiles schemas into grammars would read empty `properties` as an object that must stay empty.
    if ((openaiFields || node === root) && hasType(node, 'object') && !node.has('properties'))
      node.set('properties', new Map());
    if (hasType(node, 'array') && !node.has('items')) node.set('items', new Map());
  });
  return new RawJson(writeJson(root));
}

/** Masks the escaped backslashes and parentheses in a pattern, which start no class or group. */
function withoutLiterals(pattern: string): string {
  return pattern.replace(/\\[\\(]/g, '_');
}

/** Returns true if OpenAI accepts the schema in strict mode. */
export function isOpenaiStrict(schema: RawJson): boolean {
  const root = parseTree(schema.text);
  if (stringIn(root, 'type') !== 'object' || root.has('anyOf')) return false;
  const nodes = subschemas(root);
  return nodes.every(isStrictNode) && isWithinStrictLimits(nodes);
}

function isStrictNode(node: TreeObject): boolean {
  if (node.size === 0 || NOT_STRICT.some((name) => node.has(name))) return false;
  const format = stringIn(node, 'format');
  if (format !== undefined && !STRICT_FORMATS.test(format)) return false;
  if (LOOKAROUND.test(withoutLiterals(stringIn(node, 'pattern') ?? ''))) return false;
  const values = itemsIn(node, 'enum');
  // Each value is written with two quotes and a comma, which do not count.
  if (values.length > LARGE_ENUM.values && writeJson(values).length - 3 * values.length - 1 > LARGE_ENUM.characters)
    return false;
  if (!describesObject(node)) return true;
  const required = new Set(itemsIn(node, 'required').map((name) => JSON.parse(writeJson(name)) as unknown));
  return isClosed(node) && [...membersOf(node.get('properties')).keys()].every((name) => required.has(name));
}

/** `nodes` must list each schema before its children. */
function isWithinStrictLimits(nodes: readonly TreeObject[]): boolean {
  const depths = new Map<TreeObject, number>();
  let [properties, enumValues, characters] = [0, 0, 0];
  for (const node of nodes) {
    const depth = (depths.get(node) ?? 0) + (describesObject(node) ? 1 : 0);
    if (depth > STRICT_LIMITS.depth) return false;
    for (const child of childrenOf(node)) depths.set(child, depth);
    properties += membersOf(node.get('properties')).size;
    enumValues += itemsIn(node, 'enum').length;
    for (const map of ['properties', '$defs', 'definitions'])
      for (const name of membersOf(node.get(map)).keys()) characters += name.length;
    for (const literal of itemsIn(node, 'enum').concat(node.get('const') ?? []))
      characters += writeJson(literal).length;
  }
  return (
    properties <= STRICT_LIMITS.properties &&
    enumValues <= STRICT_LIMITS.enumValues &&
    characters <= STRICT_LIMITS.characters
  );
}
