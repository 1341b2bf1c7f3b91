// A real authorization server on loopback that registers clients, and a tool server that accepts only its tokens.
// The tool `whoami` returns the account that a token belongs to. No password is asked for.
import { once } from 'node:events';
import { createServer } from 'node:http';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { URLSearchParams } from 'node:url';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { Server, createMcpHandler } from '@modelcontextprotocol/server';
import Provider from 'oidc-provider';

const [authority, tools] = [createServer(), createServer()];
await Promise.all([authority, tools].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
// To a browser this is another site than 127.0.0.1, as a real authorization server is.
const issuer = `http://localhost:${authority.address().port}`;
const resource = `http://127.0.0.1:${tools.address().port}/mcp`;

const provider = new Provider(issuer, {
  pkce: { required: () => true },
  rotateRefreshToken: true,
  findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: 'notes', accessTokenTTL: 2 }) },
  },
  renderError: (context, error) => (context.body = error),
});

const FORM = `<!doctype html><title>Notes</title><link rel="icon" href="data:,">
  <form method="post"><label>Notes account <input name="account"></label><button>Allow</button></form>`;

async function interact(request, response) {
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(FORM);
  const accountId = new URLSearchParams(await text(request)).get('account');
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope('offline_access');
  grant.addResourceScope(params.resource, 'notes');
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
authority.on('request', (request, response) =>
  (request.url.startsWith('/interaction/') ? interact : serve)(request, response),
);
provider.on('grant.revoked', () => process.stdout.write('revoked\n'));

function toolsOf({ accountId }) {
  const server = new Server({ name: 'notes', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/call', () => ({ content: [{ type: 'text', text: `You are ${accountId}.` }] }));
  return server;
}

tools.on('request', async (request, response) => {
  if (request.url === '/.well-known/oauth-protected-resource/mcp')
    return response.end(JSON.stringify({ resource, authorization_servers: [issuer], scopes_supported: ['notes'] }));
  const token = await provider.AccessToken.find(request.headers.authorization?.slice(7));
  if (token?.aud !== resource) return response.writeHead(401).end();
  return toNodeHandler(createMcpHandler(() => toolsOf(token)))(request, response);
});
process.stdout.write(`serving ${resource}\n`);
