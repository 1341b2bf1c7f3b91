import { invalidRequest } from '@sluice/core';
import { normalisePath } from './values';

export interface Condition<Attribute extends string = string> {
  readonly attribute: Attribute;
  readonly value: string;
}

const MAX_FILTER_LENGTH = 1000;
const TEXT = String.raw`"(?:[^"\\]|\\.)*"`;
/** Matches `name eq "text"`, `name[part eq "text"]` or `name[part eq "text"].other eq "text"`, and any `and` after it. */
const TERM = new RegExp(
  String.raw`([\w:.]+)(?:\[\s*(\w+)\s+eq\s+(${TEXT})\s*\](\.\w+)?)?(?:\s+eq\s+(${TEXT}))?(?:\s+and\s+(?=\S)|$)`,
  'giy',
);

/**
 * Parses the filters that identity providers send, which are `eq` comparisons joined by `and`. `attributes` maps each
 * path that may be compared, in lower case, to what it stands for.
 */
export function parseFilter<Attribute extends string>(
  given: string | undefined,
  attributes: ReadonlyMap<string, Attribute>,
): Condition<Attribute>[] {
  const filter = given?.trim() ?? '';
  const refusal = (): Error =>
    invalidRequest(
      'invalid_filter',
      `A filter must be up to ${MAX_FILTER_LENGTH} characters of comparisons such as id eq "text", joined by "and". These attributes can be compared: ${[...attributes.keys()].join(', ')}.`,
    );
  if (filter.length > MAX_FILTER_LENGTH) throw refusal();
  const terms = [...filter.matchAll(TERM)];
  if (terms.map(([text]) => text).join('') !== filter) throw refusal();
  return terms.map(([, name = '', part, inner, suffix = '', outer]) => {
    const path = outer === undefined ? `${name}.${part}${suffix}` : name + suffix;
    const attribute = attributes.get(normalisePath(path));
    const value = parseText(outer ?? inner);
    if (attribute === undefined || value === undefined || value.includes('\0')) throw refusal();
    return { attribute, value };
  });
}

function parseText(quoted: string | undefined): string | undefined {
  try {
    return JSON.parse(quoted ?? '') as string;
  } catch {
    return undefined;
  }
}
