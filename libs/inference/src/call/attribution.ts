import { isUtf8 } from 'node:buffer';
import { header, invalidRequest, type RequestHeaders } from '@sluice/core';

export const MAX_USER_LENGTH = 256;
export const MAX_TAGS = 10;
export const MAX_TAG_LENGTH = 64;

/** A long end-user id is truncated and not refused, because an id in the body is meant for the provider. */
export function endUserOf(headers: RequestHeaders, inBody: string | undefined): string | undefined {
  const value = header(headers, 'x-sluice-user');
  return (value ? decodeHeader(value) : inBody)?.slice(0, MAX_USER_LENGTH) || undefined;
}

export function tagsOf(headers: RequestHeaders): string[] | undefined {
  const value = header(headers, 'x-sluice-tags');
  if (value === undefined) return undefined;
  const tags = [
    ...new Set(
      decodeHeader(value)
        .split(',')
        .map((tag) => tag.trim()),
    ),
  ].filter((tag) => tag !== '');
  if (tags.length > MAX_TAGS || tags.some((tag) => tag.length > MAX_TAG_LENGTH)) {
    const message = `x-sluice-tags takes up to ${MAX_TAGS} tags of up to ${MAX_TAG_LENGTH} characters, with commas between them.`;
    throw invalidRequest('invalid_tags', message);
  }
  return tags.length === 0 ? undefined : tags;
}

/** Node reads a header as Latin-1, and most clients send UTF-8. */
export function decodeHeader(value: string): string {
  if (/^[ -~]*$/.test(value)) return value;
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}
