import type { ByteList } from '@sluice/core';
import { JsonFields } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';
import { seek } from '../request-body';

/** A top-level string that a body must have. It checks the body as any other is checked. */
export function requiredString(body: ByteList, name: string): string {
  const reader = new JsonReader(body.join());
  return seek(reader, JsonFields.ofRequest(reader, new Set([name])).required(name, 'string')).readString();
}

/** The body with `model`, unless it names one. */
export function withDefaultModel(body: ByteList, model: string): ByteList {
  const fields = JsonFields.ofRequest(new JsonReader(body.join()), new Set(['model']));
  if (fields.list.length === 0 || fields.optional('model', 'string') !== undefined) return body;
  const splice = new JsonSplice(body);
  splice.set(fields, 'model', JSON.stringify(model));
  return splice.apply();
}
