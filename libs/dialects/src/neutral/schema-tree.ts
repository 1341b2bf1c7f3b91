import { memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';

export const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];

/** The copies of referenced schemas may together be this many times as long as the whole schema. */
export const MAX_GROWTH = 16;

/** Keywords whose value maps names to schemas. Such a map is not a schema, even if one of its names is `minimum`. */
const SCHEMA_MAPS = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
]);
/** Keywords whose value is a schema or a list of schemas. */
const SCHEMA_HOLDERS = new Set([
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains', 'contentSchema'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames', 'not', 'if', 'then', 'else'],
  ...COMBINATORS,
]);

/** Returns the schemas that are directly inside a schema. */
export function childrenOf(node: TreeObject): TreeObject[] {
  const children: TreeObject[] = [];
  for (const [name, value] of node) {
    const held = SCHEMA_MAPS.has(name) ? membersOf(value).values() : SCHEMA_HOLDERS.has(name) ? [value].flat() : [];
    for (const child of held) if (child instanceof Map) children.push(child);
  }
  return children;
}

/** Returns the root and every schema inside it. `edit` may change each schema before its children are listed. */
export function subschemas(root: TreeObject, edit?: (node: TreeObject) => void): TreeObject[] {
  const found = [root];
  for (const node of found) {
    edit?.(node);
    for (const child of childrenOf(node)) found.push(child);
  }
  return found;
}

/** Returns the schema that a `$ref` points to, or `undefined` if the reference is not a pointer into `root`. */
export function referenced(reference: string, root: TreeObject): TreeObject | undefined {
  const [head, ...steps] = reference.split('/');
  let node: Tree | undefined = head === '#' ? root : undefined;
  for (const step of steps) {
    node = Array.isArray(node) ? node[Number(step)] : memberOf(node, step.replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return node instanceof Map ? node : undefined;
}

/** Returns true if every reference can be expanded: none is recursive, and none points outside the schema. */
export function isFiniteSchema(root: TreeObject): boolean {
  const edges = new Map(subschemas(root).map((node) => [node, childrenOf(node)]));
  const incoming = new Map<TreeObject, number>();
  for (const [node, targets] of edges) {
    const reference = stringIn(node, '$ref');
    if (reference !== undefined) {
      const target = referenced(reference, root);
      if (target === undefined || !edges.has(target)) return false;
      targets.push(target);
    }
    for (const target of targets) incoming.set(target, (incoming.get(target) ?? 0) + 1);
  }
  // A topological sort reaches every schema only if there is no cycle.
  const sorted = incoming.has(root) ? [] : [root];
  for (const node of sorted) {
    for (const target of edges.get(node) ?? []) {
      const left = (incoming.get(target) ?? 0) - 1;
      incoming.set(target, left);
      if (left === 0) sorted.push(target);
    }
  }
  return sorted.length === edges.size;
}

/** Removes keywords from a schema and states them in its description, where the model can still read them. */
export function moveToDescription(node: TreeObject, keywords: readonly string[], dropped: Dropped): void {
  if (keywords.length === 0) return;
  const moved = writeJson(new Map(keywords.map((name) => [name, node.get(name)])));
  for (const name of keywords) {
    node.delete(name);
    dropped.add(`schema.${name}`);
  }
  const description = [stringIn(node, 'description'), `Must also match this JSON Schema: ${moved}`];
  node.set('description', RawJson.of(description.filter(Boolean).join('\n\n')));
}

export function membersOf(tree: Tree | undefined): ReadonlyMap<string, Tree> {
  return tree instanceof Map ? tree : new Map<string, Tree>();
}

export function hasType(node: TreeObject, type: string): boolean {
  return [node.get('type')].flat().some((name) => name instanceof RawJson && name.text === `"${type}"`);
}

export function describesObject(node: TreeObject): boolean {
  return node.has('properties') || hasType(node, 'object');
}

export function isClosed(node: TreeObject): boolean {
  const additional = node.get('additionalProperties');
  return additional instanceof RawJson && additional.text === 'false';
}
