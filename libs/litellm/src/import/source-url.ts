import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { ConfigError } from '@sluice/config';
import type { ClientConfig } from 'pg';

export interface SourceAddress {
  readonly client: ClientConfig;
  readonly schema: string;
  /** A server that has no TLS is then asked again without it. */
  readonly isTlsOptional: boolean;
}

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const SSL_ACCEPT = ['accept_invalid_certs', 'strict'];

/** It never holds the URL, which has a password. */
export function sourceError(problem: string): ConfigError {
  return new ConfigError([`--database-url: ${problem}`]);
}

/** Reads a URL as Prisma does, whose `sslmode` and `sslcert` mean other things than `pg`'s. Its pool's settings do not matter here. */
export function readSourceUrl(text: string): SourceAddress {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url === undefined || !/^postgres(?:ql)?:$/.test(url.protocol))
    throw sourceError(
      'expected a URL such as postgresql://USER:PASSWORD@HOST:5432/litellm, with any / ? or # in the password percent-encoded',
    );
  const given = (name: string): string | undefined => url.searchParams.get(name) || undefined;
  const chosen = (name: string, choices: readonly string[]): string | undefined => {
    if (choices.includes(given(name) ?? choices[0] ?? '')) return given(name);
    throw sourceError(`${name} must be one of ${choices.join(', ')}`);
  };
  const milliseconds = (name: string, usual: number): number => {
    if (!/^\d{1,6}$/.test(given(name) ?? '0')) throw sourceError(`${name} must be a whole number of seconds`);
    return Number(given(name) ?? usual) * 1000;
  };
  const mode = chosen('sslmode', SSL_MODES) ?? 'prefer';
  const isStrict = chosen('sslaccept', SSL_ACCEPT) === 'strict' || mode.startsWith('verify');
  const host = given('host') ?? decode(url.hostname).replace(/^\[|\]$/g, '');
  const hasOwnKey = given('sslkey') !== undefined;
  const ssl = (): ConnectionOptions => ({
    rejectUnauthorized: isStrict,
    ca: readFile(given('sslrootcert') ?? (hasOwnKey ? undefined : given('sslcert'))),
    cert: readFile(hasOwnKey ? given('sslcert') : undefined),
    key: readFile(given('sslkey')),
    pfx: readFile(given('sslidentity')),
    passphrase: given('sslpassword'),
    ...(mode === 'verify-ca' && { checkServerIdentity: () => undefined }),
  });
  return {
    client: {
      host,
      port: Number(url.port || 5432),
      user: decode(url.username) || given('user'),
      password: decode(url.password) || given('password'),
      database: decode(url.pathname.slice(1)) || 'postgres',
      options: given('options'),
      application_name: given('application_name') ?? 'sluice import',
      connectionTimeoutMillis: milliseconds('connect_timeout', 10),
      query_timeout: milliseconds('socket_timeout', 120),
      ssl: mode === 'disable' || host.startsWith('/') ? false : ssl(),
    },
    schema: given('schema') ?? 'public',
    isTlsOptional: mode === 'prefer' || mode === 'allow',
  };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function readFile(path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw sourceError(`${path} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
