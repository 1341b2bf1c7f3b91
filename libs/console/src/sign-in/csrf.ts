import type { FastifyRequest } from 'fastify';
import { forbidden, header } from '@sluice/core';
import { derive, isSame } from './tokens';

export function csrfToken(token: string): string {
  return derive(token, 'csrf');
}

/**
 * Throws a 403 if another site may have sent the request. Before a session exists there is no token, and any value of
 * the header is accepted, because an HTML form cannot send a header.
 */
export function checkCsrf({ method, headers }: FastifyRequest, token: string | undefined): void {
  if (method === 'GET' || method === 'HEAD') return;
  if ((header(headers, 'sec-fetch-site') ?? 'same-origin') !== 'same-origin')
    throw forbidden('cross_site_request', "A session works only from the console's own pages.");
  const given = header(headers, 'x-sluice-csrf');
  if (given === undefined || (token !== undefined && !isSame(given, csrfToken(token))))
    throw forbidden(
      'invalid_csrf_token',
      'The header x-sluice-csrf is missing, or does not match this session. Reload the page.',
    );
}
