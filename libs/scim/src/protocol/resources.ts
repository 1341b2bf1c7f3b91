import { invalidRequest } from '@sluice/core';
import type { Operation } from './operations';
import { attributeOf, normalisePath, toText } from './values';

export const MAX_PAGE_SIZE = 200;
export const USER_SCHEMA = 'urn:ietf:params:scim:schemas:core:2.0:User';
export const GROUP_SCHEMA = 'urn:ietf:params:scim:schemas:core:2.0:Group';
/** The actor of SCIM's changes in the audit trail. */
export const ACTOR = 'scim';

export interface Resource {
  readonly id: string;
  readonly meta: { readonly resourceType: string; readonly location?: string };
  readonly [attribute: string]: unknown;
}

export interface Query {
  readonly filter: string | undefined;
  readonly offset: number;
  readonly limit: number;
  /** True if the response must have this top-level attribute. */
  wants(attribute: string): boolean;
}

/** The methods of `/Users` or `/Groups`. */
export interface ResourceEndpoint {
  list(query: Query): Promise<{ total: number; resources: Resource[] }>;
  get(id: string, query: Query): Promise<Resource>;
  /** Returns the new resource's id. */
  create(operations: readonly Operation[]): Promise<string>;
  /** With `replace`, the operations start from an empty resource. */
  update(id: string, operations: readonly Operation[], mode: 'patch' | 'replace'): Promise<void>;
  delete(id: string): Promise<void>;
}

export function parseQuery(query: unknown): Query {
  const number = (name: string, fallback: number): number => {
    const text = toText(attributeOf(query, name), name) ?? `${fallback}`;
    if (/^-?\d{1,9}$/.test(text)) return Number(text);
    throw invalidRequest('invalid_value', `"${name}" must be a whole number of up to 9 digits.`);
  };
  const [only, excluded] = ['attributes', 'excludedAttributes'].map((name) =>
    toText(attributeOf(query, name), name)?.split(',').map(normalisePath),
  );
  const filter = attributeOf(query, 'filter');
  if (filter !== undefined && typeof filter !== 'string')
    throw invalidRequest('invalid_filter', '"filter" is given twice.');
  return {
    filter,
    offset: Math.max(number('startIndex', 1), 1) - 1,
    limit: Math.min(Math.max(number('count', MAX_PAGE_SIZE), 0), MAX_PAGE_SIZE),
    wants: (attribute) => {
      const name = attribute.toLowerCase();
      if (['id', 'schemas', 'meta'].includes(name)) return true;
      return only?.some((path) => path.split('.')[0] === name) ?? !excluded?.includes(name);
    },
  };
}

export function metaOf(resourceType: string, row: { created_at: number; updated_at: number }): Resource['meta'] {
  const times = {
    created: new Date(row.created_at).toISOString(),
    lastModified: new Date(row.updated_at).toISOString(),
  };
  return { resourceType, ...times };
}

export function listResponse(resources: readonly object[], total = resources.length, offset = 0): object {
  return {
    schemas: ['urn:ietf:params:scim:api:messages:2.0:ListResponse'],
    totalResults: total,
    startIndex: offset + 1,
    itemsPerPage: resources.length,
    Resources: resources,
  };
}
