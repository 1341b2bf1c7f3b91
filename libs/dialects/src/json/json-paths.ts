import type { JsonReader } from './json-reader';

/** A tree of labeled positions in a JSON body. The tree is built from paths in which `*` matches any item or member. */
export class JsonPaths<Label> {
  label: Label | undefined = undefined;
  private readonly children = new Map<string, JsonPaths<Label>>();

  static of<Label>(entries: readonly (readonly [path: string, label: Label])[]): JsonPaths<Label> {
    const root = new JsonPaths<Label>();
    for (const [path, label] of entries) path.split('.').reduce((node, name) => node.add(name), root).label = label;
    return root;
  }

  /** Returns the position of a member (or of an array's items, for `*`), or `undefined` if no path leads through it. */
  child(name: string): JsonPaths<Label> | undefined {
    return this.children.get(name) ?? this.children.get('*');
  }

  private add(name: string): JsonPaths<Label> {
    const child = this.children.get(name) ?? new JsonPaths<Label>();
    this.children.set(name, child);
    return child;
  }
}

/** Calls `visit` at each member or item of the next value, or skips a scalar. `visit` must read or skip the child. */
export function forEachChild(reader: JsonReader, visit: (name: string) => void): void {
  const type = reader.peek();
  if (type === 'array') for (let more = reader.openArray(); more; more = reader.nextItem()) visit('*');
  else if (type !== 'object') reader.skipValue();
  else for (let more = reader.openObject(); more; more = reader.nextMember()) visit(reader.readName());
}
