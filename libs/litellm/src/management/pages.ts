import type { Fields } from '../accounts/fields';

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
