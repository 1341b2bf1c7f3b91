import { objectsAt, optionsAt, unknownField, type JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { invalid, type ApiError } from '../api-error';

// Reads a protocol buffer message from JSON. Field names may be in camel case or snake case, and a name that is not in
// `known` is an error.

export function message(value: unknown, path: string, known?: readonly string[]): JsonObject {
  let fields = optionsAt(value, path);
  if (Object.keys(fields).some((name) => name.includes('_'))) {
    fields = Object.fromEntries(Object.entries(fields).map(([name, field]) => [camelCase(name), field]));
  }
  const unknown = known && unknownField(fields, known);
  if (unknown !== undefined) throw unknownName(unknown, path);
  return fields;
}

export function messages(value: unknown, path: string, known?: readonly string[]): JsonObject[] {
  return objectsAt(value, path).map((item, i) => message(item, `${path}[${i}]`, known));
}

export function unknownName(name: string, path: string): ApiError {
  const location = path === '' ? '' : ` at '${path}'`;
  return invalid(`Invalid JSON payload received. Unknown name "${name}"${location}: Cannot find field.`);
}

export function modelInPath(incoming: IncomingRequest): string {
  return incoming.pathParam(/\/models\/([^/]+):\w+$/);
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}
