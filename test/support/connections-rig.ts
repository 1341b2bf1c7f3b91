import { ProtectedServer } from './authorization-server';
import { Browser, startIdentityProvider } from './browser';
import { Deployment, bearer, type Backend } from './deployment';
import type { Gateway } from './gateway';
import { rpc } from './mcp';

export const ENCRYPTION_KEY = 'ab'.repeat(32);
export const SCIM_TOKEN = 'scim-token-for-connections-0123456789';

/** Returns `ok`, or the status and the whole response. */
export async function callTool(gateway: Gateway, server: string, headers: object = {}) {
  const { status, result, raw } = await rpc(
    gateway,
    `/mcp/${server}`,
    'tools/call',
    { name: 'echo', arguments: {} },
    headers,
  );
  return result === undefined ? `${status} ${raw}` : 'ok';
}

/** A deployment with single sign-on, and the servers `notes` and `mail`, which have `oauth: user`. */
export class ConnectionsRig {
  d!: Deployment;
  server!: ProtectedServer;
  private provider!: Awaited<ReturnType<typeof startIdentityProvider>>;
  private people = 0;

  constructor(backend: Backend) {
    beforeAll(async () => {
      [this.provider, this.server] = await Promise.all([startIdentityProvider({}), ProtectedServer.start()]);
      const env = {
        ...this.provider.env,
        SLUICE_OIDC_MEMBER_GROUPS: 'staff',
        SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY,
        SLUICE_SCIM_TOKEN: SCIM_TOKEN,
        SLUICE_MCP_OAUTH_PRIVATE_NETWORKS: 'true',
      };
      this.d = await Deployment.start(backend, { env, config: this.config(this.server.tools.url) });
    });
    afterEach(() => Object.assign(this.server, { onToken: undefined, lifetime: 3600, metadata: {} }));
  }

  config(url: string) {
    return { mcp_servers: { notes: { url, oauth: 'user' }, mail: { url, oauth: 'user' } } };
  }

  /** Signs a new person in, and gives them a key that may use the server. */
  async person() {
    const [{ d }, account] = [this, `person-${this.people++}`];
    const email = `${account}@example.com`;
    await this.provider.setAccount(account, { email, email_verified: true, groups: ['staff'] });
    const browser = await new Browser(d.first).as(account);
    const { id } = (await browser.json('GET me')).user;
    const { key } = await d.key({ user: id, tools: ['notes/*', 'mail/*'] });
    const start = async () => (await browser.json('POST mcp-connections/notes/start')).authorization_url as string;
    const finish = (response: object) => browser.outcome('POST mcp-connections/notes/finish', response);
    return {
      ...{ account, email, browser, id: id as string, key: key as string, start, finish },
      call: (gateway = d.last) => callTool(gateway, 'notes', bearer(key).headers),
      status: async () => (await browser.json('GET mcp-connections/mine')).data[0].status,
      disconnect: () => browser.json(`DELETE mcp-connections/notes/users/${id}`),
    };
  }

  /** Begins a new person's connection on one replica, and finishes it on another. */
  async connected() {
    const person = await this.person();
    const response = this.server.consent(await person.start());
    person.browser.gateway = this.d.last;
    expect(await person.finish(response)).toBe('ok');
    person.browser.gateway = this.d.first;
    return person;
  }
}
