import { invalidRequest, type RequestHead } from '@sluice/core';
import type { ItemQuery } from '@sluice/dialects';

export function queryOf({ url }: RequestHead): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}

/** Reads the parameters with which OpenAI's lists select a page. Throws a 400 if one is invalid. */
export function pageOf(query: URLSearchParams, defaultLimit: number, maxLimit: number): ItemQuery {
  const limit = Number(query.get('limit') ?? defaultLimit);
  const order = query.get('order') ?? 'desc';
  if (!Number.isInteger(limit) || limit < 1 || limit > maxLimit)
    throw invalidRequest('invalid_value', `"limit" must be a whole number from 1 to ${maxLimit}.`, 'limit');
  if (order !== 'asc' && order !== 'desc')
    throw invalidRequest('invalid_value', '"order" must be asc or desc.', 'order');
  return { limit, ascending: order === 'asc', after: query.get('after') ?? undefined };
}
