import { hash, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { ToolServer } from './mcp';
import { listen } from './upstream';

const send = (response: ServerResponse, status: number, body: object) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** A tool server and its scripted authorization server, on two ports. Each refresh token works only once. */
export class ProtectedServer {
  issuer = '';
  tools!: ToolServer;
  lifetime = 3600;
  /** Changes to the resource's metadata and to the issuer's. */
  resource: object = {};
  metadata: object = {};
  readonly seen: { path: string; form: Record<string, string>; authorization?: string }[] = [];
  readonly accessTokens = new Set<string>();
  readonly refreshTokens = new Set<string>();
  /** Runs before the token endpoint responds. It may return another status and body. */
  onToken: (() => Promise<void> | [number, object] | undefined) | undefined;
  private readonly challenges = new Map<string, string>();

  static async start() {
    const own = new ProtectedServer();
    own.issuer = `http://127.0.0.1:${await listen(createServer((request, response) => void own.handle(request, response)))}`;
    own.tools = await ToolServer.start('stateless');
    own.tools.intercept = (response, _body, { url, headers }) => {
      const resource = { resource: own.tools.url, authorization_servers: [own.issuer], scopes_supported: ['read'] };
      if (url === '/described') return send(response, 200, { ...resource, ...own.resource });
      if (own.accessTokens.has(headers.authorization?.slice(7) ?? '')) return false;
      const challenge = `Bearer resource_metadata="${new URL('/described', own.tools.url).href}"`;
      return response.writeHead(401, { 'www-authenticate': challenge }).end();
    };
    return own;
  }

  grants(type: string) {
    return this.seen.filter(({ form }) => form.grant_type === type);
  }

  /** Does what a person's consent does, and returns the parameters for the browser to take back. */
  consent(authorizationUrl: string) {
    const [query, code] = [new URL(authorizationUrl).searchParams, randomUUID()];
    this.challenges.set(code, query.get('code_challenge')!);
    return { code, state: query.get('state')!, iss: this.issuer };
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const [path, form] = [request.url!, Object.fromEntries(new URLSearchParams(await text(request)))];
    this.seen.push({ path, form, authorization: request.headers.authorization });
    if (path === '/register') return send(response, 201, { client_id: randomUUID(), client_secret: randomUUID() });
    if (path === '/revoke') return send(response, 200, {});
    if (path === '/token') return send(response, ...((await this.onToken?.()) ?? this.issue(form)));
    const paths = { authorization: 'authorize', token: 'token', registration: 'register', revocation: 'revoke' };
    return send(response, 200, {
      issuer: this.issuer,
      ...Object.fromEntries(Object.entries(paths).map(([kind, to]) => [`${kind}_endpoint`, `${this.issuer}/${to}`])),
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
      ...this.metadata,
    });
  }

  private issue({
    grant_type,
    code = '',
    code_verifier = '',
    refresh_token = '',
  }: Record<string, string>): [number, object] {
    const isValid =
      grant_type === 'client_credentials' ||
      this.refreshTokens.delete(refresh_token) ||
      this.challenges.get(code) === hash('sha256', code_verifier, 'base64url');
    if (!isValid) return [400, { error: 'invalid_grant' }];
    const tokens = { access_token: `access-${randomUUID()}`, refresh_token: `refresh-${randomUUID()}` };
    this.accessTokens.add(tokens.access_token);
    this.refreshTokens.add(tokens.refresh_token);
    return [200, { ...tokens, token_type: 'Bearer', expires_in: this.lifetime }];
  }
}
