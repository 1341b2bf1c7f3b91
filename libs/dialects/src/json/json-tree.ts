import { JsonReader } from './json-reader';
import { RawJson, readRaw, writeJson } from './raw-json';

/** JSON that can be edited and written back with its key order, numbers and escapes as they were. */
export type Tree = TreeObject | Tree[] | RawJson;
export type TreeObject = Map<string, Tree>;

/** `json` must be a valid JSON object. */
export function parseTree(json: Buffer | string): TreeObject {
  return grow(new JsonReader(typeof json === 'string' ? Buffer.from(json) : json)) as TreeObject;
}

export function treeOf(object: object): TreeObject {
  return parseTree(writeJson(object));
}

function grow(reader: JsonReader): Tree {
  const type = reader.peek();
  if (type === 'array') {
    const items: Tree[] = [];
    for (let more = reader.openArray(); more; more = reader.nextItem()) items.push(grow(reader));
    return items;
  }
  if (type !== 'object') return readRaw(reader);
  const members: TreeObject = new Map();
  for (let more = reader.openObject(); more; more = reader.nextMember()) members.set(reader.readName(), grow(reader));
  return members;
}

/** Returns the member `name` of `tree`, or `undefined` if `tree` is not an object. */
export function memberOf(tree: Tree | undefined, name: string): Tree | undefined {
  return tree instanceof Map ? tree.get(name) : undefined;
}

export function stringIn(tree: Tree | undefined, name: string): string | undefined {
  const member = memberOf(tree, name);
  return member instanceof RawJson && member.text.startsWith('"') ? (JSON.parse(member.text) as string) : undefined;
}

export function itemsIn(tree: Tree | undefined, name: string): Tree[] {
  const member = memberOf(tree, name);
  return Array.isArray(member) ? member : [];
}

export function isTrueIn(tree: Tree, name: string): boolean {
  const member = memberOf(tree, name);
  return member instanceof RawJson && member.text === 'true';
}
