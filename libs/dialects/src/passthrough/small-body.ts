import type { ByteList } from '@sluice/core';
import { SURVEYED } from '../body-survey';
import { JsonFields, seek } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';

/** Validates a JSON body, and returns a top-level string that the body must have. */
export function requiredString(body: ByteList, name: string): string {
  const reader = new JsonReader(body.join());
  return seek(reader, JsonFields.ofRequest(reader, new Set([name])).required(name, 'string')).readString();
}

/** Adds `model` to a body that does not name a model. */
export function withDefaultModel(body: ByteList, model: string): ByteList {
  // A body that has been surveyed has a model.
  if (SURVEYED.has(body)) return body;
  const fields = JsonFields.ofRequest(new JsonReader(body.join()), new Set(['model']));
  if (fields.list.length === 0 || fields.optional('model', 'string') !== undefined) return body;
  const splice = new JsonSplice(body);
  splice.set(fields, 'model', JSON.stringify(model));
  return splice.apply();
}
