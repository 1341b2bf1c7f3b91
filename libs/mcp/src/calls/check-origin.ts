import type { Settings } from '@sluice/config';
import { forbidden, header, type RequestHeaders } from '@sluice/core';

const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;

/** Refuses a web page that the operator has not allowed. The `Host` header proves nothing, since DNS can be rebound. */
export function checkOrigin(headers: RequestHeaders, { corsOrigins, consoleOrigin = '' }: Readonly<Settings>): void {
  const origin = header(headers, 'origin')?.toLowerCase();
  if (origin === undefined || LOOPBACK.test(origin)) return;
  const allows = (allowed: string): boolean =>
    allowed === '*' || (allowed !== '' && allowed.toLowerCase().replace(/\/$/, '') === origin);
  if (![...corsOrigins, consoleOrigin].some(allows))
    throw forbidden(
      'origin_not_allowed',
      "This page's origin may not use MCP. SLUICE_CORS_ORIGINS lists those that may.",
    );
}
