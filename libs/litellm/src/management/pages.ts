import { invalidRequest } from '@sluice/core';
import type { Fields } from '../accounts/fields';

/** The most rows in the response of a route that has no pages. */
export const MAX_UNPAGED = 10_000;

export interface Page {
  /** The page number, from 1. */
  readonly page: number;
  readonly size: number;
  readonly offset: number;
}

export function readPage(fields: Fields, sizeName: string, defaultSize: number): Page {
  const [page, size] = [fields.count('page', 1_000_000) ?? 1, fields.count(sizeName, 1000) ?? defaultSize];
  return { page, size, offset: (page - 1) * size };
}

export function slicePage<T>(items: readonly T[], { offset, size }: Page): T[] {
  return items.slice(offset, offset + size);
}

export function countPages(total: number, { size }: Page): number {
  return Math.ceil(total / size);
}

/** Throws if there are too many rows, since a truncated list would look complete. */
export function checkUnpaged(count: number, advice: string): void {
  if (count > MAX_UNPAGED)
    throw invalidRequest('report_too_large', `There are more than the limit of ${MAX_UNPAGED} rows. ${advice}`);
}
