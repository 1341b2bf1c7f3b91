import { hash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LoginError, gatewayUrl, parseObject } from './login-client';

/** What lies on the machine. Each gateway has its own file, and only logging in or out writes it. */
export interface SavedLogin {
  readonly url: string;
  readonly secret: string;
  readonly team: string | null;
  readonly created_at: string;
  readonly expires_at: string;
}

/** Returns the gateway that `--url` or SLUICE_URL names, or else that of the latest login. */
export function chooseGateway(flag: string | undefined): string | undefined {
  const given = flag ?? process.env.SLUICE_URL?.trim();
  if (given) return gatewayUrl(given);
  const names = existsSync(folder()) ? readdirSync(folder()).filter((name) => name.endsWith('.json')) : [];
  const logins = names.flatMap((name) => read(join(folder(), name)) ?? []);
  return logins.sort((a, b) => (a.created_at < b.created_at ? 1 : -1))[0]?.url;
}

export function readLogin(url: string): SavedLogin | undefined {
  return read(fileOf(url));
}

/** Renames a finished file into place, so that a `sluice token` which is running never reads half of it. */
export function saveLogin(login: SavedLogin): void {
  const temporary = `${fileOf(login.url)}.${randomBytes(4).toString('hex')}`;
  try {
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
    renameSync(temporary, fileOf(login.url));
  } catch (error) {
    throw new LoginError(`cannot keep the login in ${folder()} (${(error as Error).message}).`);
  }
}

export function deleteLogin(url: string): void {
  rmSync(fileOf(url), { force: true });
}

/** A damaged file counts as no login, since logging in again replaces it. */
function read(file: string): SavedLogin | undefined {
  try {
    const login = parseObject(readFileSync(file, 'utf8').trim()) as Partial<SavedLogin> | undefined;
    return typeof login?.url === 'string' && typeof login.secret === 'string' ? (login as SavedLogin) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new LoginError(`cannot read the login in ${file} (${(error as Error).message}).`);
  }
}

function folder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'sluice', 'logins');
}

function fileOf(url: string): string {
  return join(folder(), `${hash('sha256', url).slice(0, 16)}.json`);
}
