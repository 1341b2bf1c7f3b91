import { hash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { LoginError, callGateway } from './login-client';
import { awaitApproval } from './login-code';
import { chooseGateway, readLogin, saveLogin, type SavedLogin } from './login-file';
import { claudeCodeSettings } from './login-settings';

export interface LoginFlags {
  readonly url?: string;
  readonly team?: string;
  readonly model?: string;
  readonly browser: boolean;
}

type Redeemed = Omit<SavedLogin, 'url'> & { readonly models: readonly string[] };

/** Logs in through the browser. Only Claude Code's settings go to the standard output. */
export async function login(flags: LoginFlags): Promise<void> {
  const url = chooseGateway(flags.url);
  if (url === undefined) throw new LoginError('name the gateway with --url or SLUICE_URL.');
  const previous = readLogin(url);
  const verifier = randomBytes(32).toString('base64url');
  const link = await approvalLink(url, verifier, flags.team ?? previous?.team);
  const { secret, team, created_at, expires_at, models } = await awaitApproval(link, flags.browser, (code) =>
    callGateway<Redeemed>(url, 'terminal/login', { code, verifier }),
  );
  saveLogin({ url, secret, team, created_at, expires_at });
  if (previous !== undefined)
    await callGateway(url, 'terminal/logout', { secret: previous.secret }).catch(({ message }: Error) =>
      console.error(`warning: the previous login was not ended: ${message}`),
    );
  console.error(`\nYou are logged in${team === null ? '' : ` to the team "${team}"`} until ${expires_at}.`);
  console.error(
    `You may use these models: ${models.slice(0, 20).join(', ') || 'none'}${models.length > 20 ? ', and more' : ''}.`,
  );
  console.error('For Claude Code, put these settings in ~/.claude/settings.json:\n');
  // Full paths work in an editor whose PATH lacks the command or Node.js.
  const command = [process.execPath, process.argv[1] as string];
  console.log(JSON.stringify(claudeCodeSettings(url, command, models, flags.model), null, 2));
}

async function approvalLink(url: string, verifier: string, team: string | null | undefined): Promise<URL> {
  const { oidc_url } = await callGateway<{ oidc_url?: string | null }>(url, 'sign-in');
  if (!oidc_url || !/^https?:\/\//.test(oidc_url))
    throw new LoginError(`${url} has no single sign-on, which logging in needs. Ask its admin for a key.`);
  const link = new URL('/console/login', oidc_url);
  link.searchParams.set('challenge', hash('sha256', verifier, 'base64url'));
  if (hostname()) link.searchParams.set('name', hostname().slice(0, 64));
  if (team) link.searchParams.set('team', team);
  return link;
}
