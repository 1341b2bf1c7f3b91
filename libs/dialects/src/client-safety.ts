import { invalidRequest, readProviderSafety, safetyFieldNamed, type ProviderSafety } from '@sluice/core';
import { JsonFields, seek, type Field } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import type { RequestBody } from './request-body';

const MAX_FIELD_SIZE = 16 * 1024;

/**
 * LiteLLM's clients put a provider's fields in `extra_body`. Clients of Gemini's OpenAI-compatible API use
 * `extra_body.google`.
 */
const CONTAINERS = ['extra_body', 'google'];

/** The safety settings that a client's request asks of the provider. */
export interface ClientSafety {
  readonly safety: ProviderSafety;
  /** The top-level fields that hold safety settings and nothing else. */
  readonly fieldNames: readonly string[];
  /** True if any of the settings are inside `extra_body`. */
  readonly isNested: boolean;
}

/**
 * Returns the request's safety settings, or `undefined`. A request with none costs one name check for each top-level
 * field.
 */
export function readClientSafety(body: RequestBody): ClientSafety | undefined {
  const { fields } = body;
  if (!fields.list.some(({ name }) => name === CONTAINERS[0] || safetyFieldNamed(name) !== undefined)) return undefined;
  return body.once('safety', () => readSafetyFields(body));
}

function readSafetyFields({ bytes, fields }: RequestBody): ClientSafety | undefined {
  return bytes.read((contiguous) => {
    const reader = new JsonReader(contiguous);
    const entries: [string, unknown][] = [];
    let isNested = false;
    /** Collects the settings in a field. Returns true if the field holds nothing else. */
    const collect = (field: Field, depth: number): boolean => {
      const { name, type, valueStart, end } = field;
      if (name === CONTAINERS[depth] && type === 'object') {
        const { list } = new JsonFields(seek(reader, field));
        return list.map((member) => collect(member, depth + 1)).every(Boolean);
      }
      if (safetyFieldNamed(name) === undefined) return false;
      if (end - valueStart > MAX_FIELD_SIZE)
        throw invalidRequest('invalid_value', `"${name}" is larger than the limit of 16KiB.`, name);
      entries.push([name, JSON.parse(contiguous.toString('utf8', valueStart, end))]);
      isNested ||= depth > 0;
      return true;
    };
    const fieldNames = fields.list.filter((field) => collect(field, 0)).map(({ name }) => name);
    return entries.length === 0 ? undefined : { safety: readProviderSafety(entries), fieldNames, isNested };
  });
}
