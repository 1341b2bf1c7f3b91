import { isRecord } from '@sluice/config';
import { invalidRequest } from '@sluice/core';

export type Fields = Readonly<Record<string, unknown>>;

const MAX_TEXT_LENGTH = 320;

/** Returns an attribute of an object. SCIM's attribute names are not case-sensitive. */
export function attributeOf(object: unknown, name: string): unknown {
  if (!isRecord(object)) return undefined;
  return Object.entries(object).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** Returns a path in lower case, without the core schema that may qualify it. */
export function normalisePath(path: string): string {
  return withoutSchema(path).toLowerCase();
}

export function withoutSchema(path: string): string {
  return path.trim().replace(/^urn:ietf:params:scim:schemas:core:2\.0:(?:User|Group):/i, '');
}

/** Returns `undefined` for a value that is absent, null or blank. */
export function toText(value: unknown, name: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === 'number' ? `${value}` : value;
  if (typeof text === 'string' && text.length <= MAX_TEXT_LENGTH)
    return (
      text
        .toWellFormed()
        .replace(/\p{Cc}/gu, ' ')
        .trim() || undefined
    );
  throw invalidRequest('invalid_value', `"${name}" must be text of up to ${MAX_TEXT_LENGTH} characters.`);
}

/** Microsoft Entra ID sends `"True"` and `"False"` as text. */
export function toBoolean(value: unknown, name: string): boolean {
  if (typeof value === 'boolean') return value;
  if (typeof value === 'string' && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  throw invalidRequest('invalid_value', `"${name}" must be true or false.`);
}

/** A single value counts as a list of one. */
export function toList(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

/** Returns the form in which a name that is not case-sensitive is stored and looked up. */
export function nameKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}
