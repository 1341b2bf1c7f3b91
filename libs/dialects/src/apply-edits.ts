import type { BodyEdits, ByteList } from '@sluice/core';
import { JsonSplice } from './json/json-splice';
import type { RequestBody } from './request-body';

/** Either is the cap, and a provider refuses both at once. */
export const TWINS: Readonly<Record<string, string>> = {
  max_tokens: 'max_completion_tokens',
  max_completion_tokens: 'max_tokens',
};

/** A body as one target is to get it. `undefined` if that is as it stands. */
export function applyEdits({ bytes, fields }: RequestBody, edits: BodyEdits): ByteList | undefined {
  const isGiven = (name = ''): boolean => (fields.find(name)?.type ?? 'null') !== 'null';
  const missing = [...edits.defaults].filter(([name]) => !isGiven(name) && !isGiven(TWINS[name]));
  const values = new Map([...missing, ...(edits.overrides ?? [])].filter(([name]) => !edits.drop.includes(name)));
  const dropped = fields.list.filter(({ name }) => edits.drop.includes(name));
  if (values.size + dropped.length === 0) return undefined;
  const splice = new JsonSplice(bytes);
  splice.remove(fields, dropped);
  for (const [name, json] of values) splice.set(fields, name, json);
  return splice.apply();
}
