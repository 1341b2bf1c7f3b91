import createClient from 'openapi-fetch';
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The field at fault. */
    readonly param: string | null = null,
  ) {
    super(message);
  }
}

let csrfToken = 'none';

export function setCsrfToken(token: string | null): void {
  csrfToken = token ?? 'none';
}

/** The admin API. A call that fails rejects with an `ApiError`. */
export const api = createClient<paths, 'application/json'>({ cache: 'no-store' });

api.use({
  onRequest: ({ request }) => void request.headers.set('x-sluice-csrf', csrfToken),
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy's error page is not JSON.
    const body = (await response.json().catch(() => undefined)) as Partial<Schemas['Refusal']> | undefined;
    const message = body?.error?.message ?? `The gateway answered with the status ${response.status}.`;
    throw new ApiError(message, response.status, body?.error?.param);
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : new ApiError('The gateway could not be reached.', 0)),
});

export async function dataOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}
