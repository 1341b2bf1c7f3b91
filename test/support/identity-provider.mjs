// A real OpenID provider on loopback. Its one argument is JSON with the client's `redirect` URI and `secret`,
// and the claims of its `accounts`. It asks for no password. An account's `idToken` holds the claims for its ID token,
// `overage` replaces its groups as Microsoft Entra ID does, and `userInfoFails` breaks the user info endpoint for it.
// `PUT /accounts/NAME` replaces an account.
import { createPrivateKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { URLSearchParams } from 'node:url';
import Provider from 'oidc-provider';

const { redirect, secret, accounts } = JSON.parse(process.argv[2]);
const server = createServer();
await once(server.listen(0, '127.0.0.1'), 'listening');
// To a browser this is another site than 127.0.0.1, as a real provider is.
const issuer = `http://localhost:${server.address().port}`;

// The key passes through PEM to avoid a deadlock in Node 20, which rsa-keys.ts describes.
const { privateKey: signingKey } = generateKeyPairSync('rsa', {
  modulusLength: 2048,
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
});

function claimsOf(id, use) {
  const { idToken, overage, userInfoFails, ...claims } = accounts[id] ?? {};
  if (use === 'userinfo' && userInfoFails) throw new Error('The user info endpoint is down.');
  if (use === 'userinfo') return { sub: id, ...claims };
  const elsewhere = { _claim_names: { groups: 'src1' }, _claim_sources: { src1: { endpoint: `${issuer}/groups` } } };
  return { sub: id, ...idToken, ...(overage && elsewhere) };
}

const provider = new Provider(issuer, {
  clients: [{ client_id: 'sluice', client_secret: secret, redirect_uris: [redirect] }],
  pkce: { required: () => true },
  claims: { email: ['email', 'email_verified', 'xms_edov', 'hd'], profile: ['name', 'groups', 'hasgroups', 'realm'] },
  conformIdTokenClaims: false,
  findAccount: (_context, id) => ({ accountId: id, claims: (use) => claimsOf(id, use) }),
  // Its own pages load a font from another host.
  features: { devInteractions: { enabled: false } },
  renderError: (context, error) => (context.body = error),
  cookies: { keys: [randomBytes(16).toString('hex')] },
  jwks: { keys: [createPrivateKey(signingKey).export({ format: 'jwk' })] },
});

const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
  <form method="post"><label>Account <input name="account" autofocus></label><button>Continue</button></form>`;

async function interact(request, response) {
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(FORM);
  const accountId = new URLSearchParams(await text(request)).get('account');
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

async function replaceAccount(request, response) {
  accounts[request.url.split('/')[2]] = JSON.parse(await text(request));
  response.end();
}

const serve = provider.callback();
server.on('request', (request, response) => {
  process.stdout.write(`asked ${request.url.split('?')[0]}\n`);
  if (request.url.startsWith('/accounts/')) return replaceAccount(request, response);
  return request.url.startsWith('/interaction/') ? interact(request, response) : serve(request, response);
});
process.stdout.write(`issuer ${issuer}\n`);
