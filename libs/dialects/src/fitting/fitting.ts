import { ByteList } from '@sluice/core';
import { JsonSplice } from '../json/json-splice';
import type { TreeObject } from '../json/json-tree';
import { parseJson } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import { Dropped } from '../neutral/dropped';
import type { RequestBody } from '../request-body';

/** A setting larger than this is not read, and is left for the provider to judge. */
const MAX_SETTING_SIZE = 512 * 1024;
const SMALL_SETTING_SIZE = 16 * 1024;

/**
 * The changes that one target needs in a request that passes through. Top-level fields are spliced, and the body is
 * parsed only for a nested change.
 */
export class Fitting {
  readonly dropped = new Dropped();
  /** The new value of each changed top-level field. A removed field has the value `undefined`. */
  private fields: Map<string, unknown> | undefined = undefined;
  private parsed: TreeObject | undefined = undefined;
  private isTreeChanged = false;

  constructor(readonly body: RequestBody) {}

  /** The parsed body, without the changes made by `set`. Call `changed` after editing the tree. */
  get tree(): TreeObject {
    return (this.parsed ??= this.body.tree());
  }

  /** True if the tree has been edited, so that the body's hints may no longer describe it. */
  get hasEditedTree(): boolean {
    return this.isTreeChanged;
  }

  /** Records an edit of the tree, and the name under which the client is told of it. */
  changed(name?: string): void {
    this.isTreeChanged = true;
    if (name !== undefined) this.dropped.add(name);
  }

  /** Returns the current value of a top-level setting. A null counts as absent. */
  get(name: string): unknown {
    if (this.fields?.has(name)) return this.fields.get(name);
    const field = this.body.fields.find(name);
    if (field === undefined || field.end - field.valueStart > MAX_SETTING_SIZE) return undefined;
    if (field.end - field.valueStart > SMALL_SETTING_SIZE) this.body.beforeRescanning?.();
    const value = new ByteList();
    value.pushRange(this.body.bytes, field.valueStart, field.end);
    return parseJson(value.join().toString()) ?? undefined;
  }

  /** Sets a top-level field, or removes it if `value` is `undefined`. `reported` is the name for the header. */
  set(name: string, value: unknown, reported?: string): void {
    (this.fields ??= new Map()).set(name, value);
    if (reported !== undefined) this.dropped.add(reported);
  }

  drop(name: string): void {
    if (this.body.fields.find(name) !== undefined) this.set(name, undefined, name);
  }

  /** Returns the parsed body with all the changes, including those made by `set`. */
  finishAsTree(): Map<string, unknown> {
    const tree: Map<string, unknown> = this.tree;
    for (const [name, value] of this.fields ?? []) {
      if (value === undefined) tree.delete(name);
      else tree.set(name, value);
    }
    return tree;
  }

  /** Returns the changed body, or `undefined` if the client's own bytes will do. */
  finish(): ByteList | undefined {
    const { fields, body } = this;
    if (this.isTreeChanged) return ByteList.of(Buffer.from(writeJson(this.finishAsTree())));
    if (fields === undefined) return undefined;
    body.beforeRescanning?.();
    const splice = new JsonSplice(body.bytes);
    splice.remove(
      body.fields,
      body.fields.list.filter(({ name }) => fields.has(name) && fields.get(name) === undefined),
    );
    for (const [name, value] of fields) if (value !== undefined) splice.set(body.fields, name, JSON.stringify(value));
    return splice.apply();
  }
}
