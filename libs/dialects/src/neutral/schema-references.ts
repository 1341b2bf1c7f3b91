import { unsupportedByTarget } from '@sluice/core';
import { itemsIn, parseTree, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';
import { MAX_GROWTH, childrenOf, membersOf, moveToDescription, referenced, subschemas } from './schema-tree';

/** The most references and nested schemas that are followed in a row. */
const MAX_DEPTH = 32;
const DEFINITION = /^#\/\$defs\/[^/]+$/;

/** Copies the schemas that references point to, within `MAX_GROWTH`. */
class Copier {
  private readonly source: TreeObject;
  private left: number;

  constructor(schema: RawJson) {
    this.source = parseTree(schema.text);
    this.left = MAX_GROWTH * schema.text.length;
  }

  /** Returns `undefined` if the reference points outside the schema, or if the limit has been reached. */
  copy(reference: string): TreeObject | undefined {
    const target = this.left > 0 ? referenced(reference, this.source) : undefined;
    if (target === undefined) return undefined;
    const text = writeJson(target);
    this.left -= text.length;
    return parseTree(text);
  }
}

/** Replaces each reference with its schema. A schema that is recursive, or would grow too much, is returned as it is. */
export function withoutReferences(schema: RawJson): RawJson {
  if (!schema.text.includes('"$ref":')) return schema;
  const copier = new Copier(schema);
  const inline = (node: TreeObject, depth: number): boolean => {
    if (depth > MAX_DEPTH) return false;
    const reference = stringIn(node, '$ref');
    if (reference === undefined) return childrenOf(node).every((child) => inline(child, depth + 1));
    const target = copier.copy(reference);
    if (target !== undefined) merge(node, target);
    return target !== undefined && inline(node, depth + 1);
  };
  const root = parseTree(schema.text);
  root.delete('$defs');
  root.delete('definitions');
  return inline(root, 0) ? new RawJson(writeJson(root)) : schema;
}

/** Rewrites a schema as Moonshot requires: references point into `$defs`, and no `type` is beside `$ref` or `anyOf`. */
export function withPlainReferences(schema: RawJson, dropped: Dropped): RawJson {
  if (!/"(?:\$ref|anyOf)":/.test(schema.text)) return schema;
  const root = parseTree(schema.text);
  // Inlining is optional, so it has a limit of its own and cannot use up the limit for definitions.
  const [inliner, copier] = [new Copier(schema), new Copier(schema)];
  const taken = membersOf(root.get('$defs'));
  const names = new Map<string, string>();
  const added = new Map<string, TreeObject>();
  const define = (reference: string): string => {
    const target = copier.copy(reference);
    if (target === undefined)
      throw unsupportedByTarget(`a "$ref" that points outside its schema, or makes it ${MAX_GROWTH} times as long`);
    target.delete('$defs');
    target.delete('definitions');
    let name = `ref${added.size}`;
    while (taken.has(name)) name += '_';
    names.set(reference, name);
    added.set(name, target);
    return name;
  };
  const fit = (node: TreeObject): void => {
    if (node.has('$ref') && node.size > 1) settleSiblings(node, inliner, dropped);
    if (node.has('type') && node.has('anyOf')) moveTypeIntoBranches(node, dropped);
    const reference = stringIn(node, '$ref');
    if (reference === undefined || DEFINITION.test(reference)) return;
    node.set('$ref', RawJson.of(`#/$defs/${names.get(reference) ?? define(reference)}`));
    dropped.add('schema.ref');
  };
  // Each definition that is still in use is copied into `$defs`.
  root.delete('definitions');
  subschemas(root, fit);
  for (const definition of added.values()) subschemas(definition, fit);
  if (added.size > 0) root.set('$defs', new Map<string, Tree>([...taken, ...added]));
  return new RawJson(writeJson(root));
}

/** Inlines a reference to a schema that has no children. Any other reference loses the keywords that would conflict. */
function settleSiblings(node: TreeObject, copier: Copier, dropped: Dropped): void {
  dropped.add('schema.ref');
  for (let depth = 0; depth < MAX_DEPTH && node.has('$ref'); depth++) {
    const target = copier.copy(stringIn(node, '$ref') ?? '');
    if (target !== undefined && childrenOf(target).length === 0) merge(node, target);
    else {
      for (const keyword of target?.keys() ?? []) if (keyword !== '$ref') node.delete(keyword);
      break;
    }
  }
  if (node.has('$ref')) node.delete('type');
}

function moveTypeIntoBranches(node: TreeObject, dropped: Dropped): void {
  const type = node.get('type');
  if (!(type instanceof RawJson) || type.text.length > 16 || node.has('properties') || node.has('items'))
    return moveToDescription(node, ['anyOf'], dropped);
  for (const branch of itemsIn(node, 'anyOf'))
    if (branch instanceof Map && !branch.has('type') && !branch.has('$ref')) branch.set('type', type);
  node.delete('type');
  dropped.add('schema.type');
}

/** Replaces a node's `$ref` with the keywords of its target. The node's own keywords win. */
function merge(node: TreeObject, target: TreeObject): void {
  node.delete('$ref');
  for (const [keyword, value] of target) if (!node.has(keyword)) node.set(keyword, value);
}
