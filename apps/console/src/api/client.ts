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

export function setCsrfToken(token: string | null): void {
  csrfToken = token ?? 'none';
}

/** The admin API client. A failed call rejects with an `ApiError`. */
export const api = createClient<paths, 'application/json'>({ cache: 'no-store' });

api.use({
  onRequest({ request, params }) {
    // A browser resolves these segments before it sends a request, so the call would reach another route.
    if (Object.values(params.path ?? {}).some((segment) => segment === '.' || segment === '..'))
      throw new ApiError('A browser cannot open anything that is named "." or "..".', 400);
    request.headers.set('x-sluice-csrf', csrfToken);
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
  return dataOf(call).catch((error: Error) =>
    error instanceof ApiError && error.status === 404 ? null : Promise.reject(error),
  );
}
