// Agents run `sluice token` every few minutes and wait for it, so these files load none of the gateway's libraries.

const TIMEOUT_MS = 15_000;

/** An error that the command prints without a stack trace. */
export class LoginError extends Error {
  readonly problems: readonly string[];

  constructor(
    message: string,
    /** The gateway's code for the error, if it responded. */
    readonly code?: string,
  ) {
    super(message);
    this.problems = [message];
  }
}

/** Returns the gateway's base URL, given any of its addresses that a person might copy. */
export function gatewayUrl(given: string): string {
  const text = /^[a-z]+:\/\//i.test(given.trim()) ? given.trim() : `https://${given.trim()}`;
  if (!/^https?:\/\/[^@]+$/i.test(text) || !URL.canParse(text))
    throw new LoginError("--url or SLUICE_URL: expected the gateway's address, such as https://sluice.example.com");
  const { origin, pathname, protocol, hostname } = new URL(text);
  if (protocol === 'http:' && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname))
    throw new LoginError('--url or SLUICE_URL: expected https, unless the gateway is on this machine');
  return origin + pathname.replace(/(?:\/console(?:\/.*)?|(?:\/admin)?(?:\/v1)?\/*)$/, '');
}

/** Calls one of the admin API's open routes: a POST with a body, or a GET without. */
export async function callGateway<T>(url: string, path: string, body?: object): Promise<T> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(`${url}/admin/v1/${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await response.text();
  } catch (error) {
    const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
    if (cause?.code === 'ERR_SSL_WRONG_VERSION_NUMBER')
      throw new LoginError(
        `${url} does not speak HTTPS. For a gateway on this machine, start the address with http://.`,
      );
    throw new LoginError(`no gateway answered at ${url} (${cause?.code ?? cause?.message ?? message}).`);
  }
  const parsed = response.status === 204 ? {} : parseObject(text);
  if (response.ok && parsed !== undefined) return parsed as T;
  const { error } = (parsed ?? {}) as { error?: { message?: string; code?: string } };
  const fallback = `${url} returned status ${response.status}, and does not appear to serve Sluice's /admin routes.`;
  throw new LoginError(error?.message ?? fallback, error?.code);
}

export function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
