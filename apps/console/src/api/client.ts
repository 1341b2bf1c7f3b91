import createClient from 'openapi-fetch';
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The request field that caused the error, if any. */
    readonly param: string | null = null,
    readonly code: string | null = null,
  ) {
    super(message);
  }
}

let csrfToken = 'none';
let shownRole: string | undefined;

/** Sets the session that calls are made for. The gateway refuses a change if the session's role is no longer this one. */
export function setSession(me: Schemas['MeView'] | null): void {
  csrfToken = me?.csrf_token ?? 'none';
  const scope = me?.role === 'member' && me.user?.teams.length ? '*' : me?.team;
  shownRole = me ? [me.role, scope].filter(Boolean).join(' ') : undefined;
}

export function hasCode(error: unknown, ...codes: string[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code ?? '');
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** The admin API client. A failed call rejects with an `ApiError`. */
export const api = createClient<paths, 'application/json'>({ cache: 'no-store' });

api.use({
  onRequest({ request, params, schemaPath }) {
    // A browser resolves these segments before it sends a request, so the call would reach another route.
    if (Object.values(params.path ?? {}).some((segment) => segment === '.' || segment === '..'))
      throw new ApiError('A browser cannot open anything that is named "." or "..".', 400);
    request.headers.set('x-sluice-csrf', csrfToken);
    // Switching roles does not depend on the current role.
    if (shownRole !== undefined && request.method !== 'GET' && schemaPath !== '/admin/v1/me')
      request.headers.set('x-sluice-role', shownRole);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    // The body may not be JSON, as when a proxy sends its own error page.
    const body = (await response.json().catch(() => undefined)) as Partial<Schemas['Refusal']> | undefined;
    const message = body?.error?.message ?? `The gateway responded with the status ${response.status}.`;
    throw new ApiError(message, response.status, body?.error?.param, body?.error?.code);
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : new ApiError('The gateway could not be reached.', 0)),
});

export async function dataOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** Like `dataOf`, but returns null for a 404. */
export function dataOrNull<T>(call: Promise<{ data?: T }>): Promise<T | null> {
  return dataOf(call).catch((error: Error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
}
