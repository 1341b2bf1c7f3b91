import { join } from 'node:path';
import { MASTER_KEY, Process, ROOT, type Gateway } from './gateway';
import { eventually } from './wait';

/** No request goes to this address: a test takes the identity provider's redirect to a replica itself. */
export const ORIGIN = 'https://console.test';
const OIDC = '/admin/v1/sign-in/oidc';

/** A developer with groups, a person at Google Workspace, and one in too many groups for Microsoft Entra ID. */
export const PEOPLE = {
  dev: { email: 'dev@example.com', email_verified: true, name: 'Dev Eloper', groups: ['search-devs'] },
  googler: { idToken: { email: 'gina@workspace.example', email_verified: true, hd: 'workspace.example' } },
  crowded: { email: 'crowded@example.com', email_verified: true, overage: true },
};
export const MEMBER_GROUPS = {
  SLUICE_OIDC_TEAM_GROUPS: 'search=search-devs',
  SLUICE_OIDC_MEMBER_GROUPS: 'domain:workspace.example',
};

export async function startIdentityProvider(accounts: Record<string, object>) {
  const client = { redirect: `${ORIGIN}${OIDC}/callback`, secret: 'a-secret/with+odd=signs', accounts };
  const run = new Process({
    command: [process.execPath, join(ROOT, 'test/support/identity-provider.mjs'), JSON.stringify(client)],
  });
  const issuer = await eventually(() => {
    const announced = /issuer (\S+)\n/.exec(run.stdout)?.[1];
    if (announced === undefined) throw new Error(`The identity provider did not start: ${run.stderr}`);
    return announced;
  }, 25_000);
  const env = {
    SLUICE_CONSOLE_ORIGIN: ORIGIN,
    SLUICE_OIDC_ISSUER: issuer,
    SLUICE_OIDC_CLIENT_ID: 'sluice',
    SLUICE_OIDC_CLIENT_SECRET: client.secret,
  };
  const setAccount = (name: string, claims: object) =>
    fetch(`${issuer}/accounts/${name}`, { method: 'PUT', body: JSON.stringify(claims) });
  return { run, env, setAccount };
}

/** A minimal browser for signing in. It sends its cookies with every request, whatever their attributes. */
export class Browser {
  readonly cookies = new Map<string, string>();
  csrf = 'none';

  constructor(public gateway: Gateway) {}

  async fetch(url: string, init: RequestInit = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const reply = await fetch(new URL(url, this.gateway.url), {
      ...init,
      redirect: 'manual',
      headers: { cookie, ...init.headers },
    });
    for (const line of reply.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line)!;
      if (value) this.cookies.set(name!, value);
      else this.cookies.delete(name!);
    }
    return reply;
  }

  /** Calls the admin API. `route` is a method and a path, such as `POST keys`. */
  send(route: string, body?: object, headers: object = { 'x-sluice-csrf': this.csrf }) {
    const [method, path] = route.split(' ');
    return this.fetch(`/admin/v1/${path}`, { method, body: JSON.stringify(body), headers: { ...headers } });
  }

  async json(...call: Parameters<Browser['send']>): Promise<any> {
    return (await this.send(...call)).json();
  }

  /** Returns `ok`, or the status and the error's code. */
  async outcome(...call: Parameters<Browser['send']>) {
    const reply = await this.send(...call);
    const text = await reply.text();
    return reply.ok ? 'ok' : `${reply.status} ${JSON.parse(text).error.code}`;
  }

  async withMasterKey(master_key = MASTER_KEY) {
    this.csrf = (await this.json('POST sign-in', { master_key })).csrf_token;
    return this;
  }

  /** Returns the URL that the identity provider redirects back to. `tamper` can change the authorization URL. */
  async visitProvider(account: string, next = '/console', tamper?: (query: URLSearchParams) => void) {
    let url = new URL((await this.fetch(`${OIDC}?next=${encodeURIComponent(next)}`)).headers.get('location')!);
    tamper?.(url.searchParams);
    while (url.origin !== ORIGIN) {
      const form = url.pathname.startsWith('/interaction/') ? { method: 'POST', body: `account=${account}` } : {};
      url = new URL((await this.fetch(url.href, form)).headers.get('location')!, url);
    }
    return url;
  }

  /** Returns the page that the browser lands on. */
  async comeBack({ pathname, search }: URL) {
    const reply = await this.fetch(pathname + search);
    this.csrf = (await this.json('GET me')).csrf_token ?? 'none';
    return reply.headers.get('location');
  }

  async as(account: string) {
    expect(await this.comeBack(await this.visitProvider(account))).toBe('/console');
    return this;
  }
}
