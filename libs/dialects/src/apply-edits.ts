import type { BodyEdits, ByteList } from '@sluice/core';
import { JsonFields, seek } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import { JsonSplice } from './json/json-splice';
import type { RequestBody } from './request-body';

/** The two spellings of the output token cap. Providers reject a request that has both. */
const CAP_FIELDS = ['max_tokens', 'max_completion_tokens'];

/** Returns true if the object sets this field, or the other spelling of it, to anything but null. */
export function isGiven(fields: JsonFields, name: string): boolean {
  const spellings = CAP_FIELDS.includes(name) ? CAP_FIELDS : [name];
  return spellings.some((spelling) => (fields.find(spelling)?.type ?? 'null') !== 'null');
}

/** Returns the body with `cap` in `field`, and without the other spellings of the token cap. */
export function applyTokenCap(body: RequestBody, field: string, cap: number): ByteList | undefined {
  const [holder = '', inner] = field.split('.');
  if (inner !== undefined) return withNestedField(body, holder, inner, `${cap}`);
  const drop = CAP_FIELDS.filter((name) => name !== field);
  return applyEdits(body, { defaults: new Map(), overrides: new Map([[field, `${cap}`]]), drop });
}

/** Sets a member of a top-level object, and adds that object if the body lacks it. */
function withNestedField({ bytes, fields }: RequestBody, holder: string, name: string, json: string): ByteList {
  const field = fields.optional(holder, 'object');
  const members = field && bytes.read((contiguous) => new JsonFields(seek(new JsonReader(contiguous), field)));
  const splice = new JsonSplice(bytes);
  if (members?.list.length) splice.set(members, name, json);
  else splice.set(fields, holder, `{"${name}":${json}}`);
  return splice.apply();
}

/** Applies a target's defaults, overrides and dropped fields to a body. Returns `undefined` if nothing changes. */
export function applyEdits({ bytes, fields }: RequestBody, edits: BodyEdits): ByteList | undefined {
  const missing = [...edits.defaults].filter(([name]) => !isGiven(fields, name));
  const values = new Map([...missing, ...(edits.overrides ?? [])].filter(([name]) => !edits.drop.includes(name)));
  const dropped = fields.list.filter(({ name }) => edits.drop.includes(name));
  if (values.size + dropped.length === 0) return undefined;
  const splice = new JsonSplice(bytes);
  splice.remove(fields, dropped);
  for (const [name, json] of values) splice.set(fields, name, json);
  return splice.apply();
}
