import { ByteList } from '@sluice/core';
import type { Field, JsonFields } from './json-fields';

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Below this size one copy is cheaper than a write for each piece. */
const JOIN_BELOW = 32 * 1024;

/** A set of edits to one JSON text. All the bytes outside the edits stay exactly as they were. */
export class JsonSplice {
  private readonly edits: Edit[] = [];

  constructor(private readonly source: ByteList) {}

  /** Sets or adds a member of a non-empty object. `json` is the value as JSON text. */
  set(object: JsonFields, name: string, json: string): void {
    const field = object.find(name);
    if (field !== undefined) return this.replace(field.valueStart, field.end, json);
    const { end } = object.list.at(-1) as Field;
    this.replace(end, end, `,"${name}":${json}`);
  }

  rename(field: Field, name: string): void {
    this.replace(field.start, field.valueStart, `"${name}":`);
  }

  /**
   * Removes members, each with one comma. The object must keep at least one member. Call this only once for an object.
   */
  remove({ list }: JsonFields, fields: readonly Field[]): void {
    const firstKept = list.findIndex((field) => !fields.includes(field));
    for (const field of fields) {
      const index = list.indexOf(field);
      if (index > firstKept) this.replace((list[index - 1] as Field).end, field.end, '');
      else this.replace(field.start, (list[index + 1] as Field).start, '');
    }
  }

  /** Replaces a range of bytes. Edits must not overlap. */
  replace(start: number, end: number, text: string): void {
    let index = this.edits.length;
    while (index > 0 && (this.edits[index - 1] as Edit).start > start) index--;
    this.edits.splice(index, 0, { start, end, text });
  }

  apply(): ByteList {
    const result = new ByteList();
    let at = 0;
    for (const { start, end, text } of this.edits) {
      result.pushRange(this.source, at, start);
      if (text !== '') result.push(Buffer.from(text));
      at = end;
    }
    result.pushRange(this.source, at, this.source.length);
    if (result.length < JOIN_BELOW) result.join();
    return result;
  }
}
