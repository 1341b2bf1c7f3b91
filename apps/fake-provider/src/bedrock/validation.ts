import { stringAt, unknownField, type JsonObject } from '../json-fields';
import { invalid, type ApiError } from '../api-error';

// Bedrock's validation errors: those it raises itself, and those it passes on from the model.

export function violation(path: string, constraint: string): ApiError {
  return invalid(
    `1 validation error detected: Value at '${path}' failed to satisfy constraint: Member must ${constraint}`,
  );
}

export function modelError(message: string): ApiError {
  return invalid(`The model returned the following errors: ${message}`);
}

export function checkKeys(fields: JsonObject, known: readonly string[]): void {
  const unknown = unknownField(fields, known);
  if (unknown === undefined) return;
  throw invalid(
    `Malformed input request: extraneous key [${unknown}] is not permitted, please reformat your input and try again.`,
  );
}

/** Validates a tool name or a tool call id. */
export function identifier(value: unknown, path: string): string {
  const text = stringAt(value, path);
  if (text.length > 64) throw violation(path, 'have length less than or equal to 64');
  if (!/^[\w-]+$/.test(text)) throw violation(path, 'satisfy regular expression pattern: [a-zA-Z0-9_-]+');
  return text;
}
