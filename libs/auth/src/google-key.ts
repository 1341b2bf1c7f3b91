import type { IncomingHttpHeaders } from 'node:http';
import { header } from '@sluice/core';

/**
 * Returns the headers from which to authenticate a request. Only the Gemini API takes a key in `x-goog-api-key` or in
 * the query. That key is put in a copy of the headers, so that nothing but authentication sees it.
 */
export function withGoogleKey({ url, headers }: { url: string; headers: IncomingHttpHeaders }): IncomingHttpHeaders {
  if (!/^\/+v1beta\//.test(url)) return headers;
  const key = header(headers, 'x-goog-api-key') || new URLSearchParams(/\?.*/.exec(url)?.[0]).get('key');
  return key ? { ...headers, 'api-key': key } : headers;
}
