import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { parseDuration, type Secret } from '@sluice/core';
import { variable, type Environment } from '../../input/environment';
import { ConfigError } from '../../validation/problems';
import { Parameters } from './parameters';
import { readTls, secretOf, type PostgresTls } from './read-tls';
import { PostgresUrlError } from './split-url';

export type { PostgresTls };

const AUTH_METHODS = ['none', 'password', 'md5', 'scram-sha-256', 'gss', 'sspi', 'oauth'];
const SERVER_KINDS = ['any', 'read-write', 'primary', 'read-only', 'standby', 'prefer-standby'] as const;
const SOCKET_FOLDERS = ['/var/run/postgresql', '/tmp'];
const SECOND = 1000;

export interface PostgresHost {
  /** The name that the server's certificate must have, or a socket's folder. */
  readonly name: string;
  /** The address to connect to, which is `name` unless `hostaddr` is given. */
  readonly address: string;
  readonly port: number;
}

/** A parsed connection string. Durations are in milliseconds, and an absent limit means no limit. */
export interface PostgresAddress {
  readonly hosts: readonly PostgresHost[];
  readonly shufflesHosts: boolean;
  readonly serverKind: (typeof SERVER_KINDS)[number];
  readonly user: string;
  readonly password: Secret | undefined;
  readonly passwordFile: string | undefined;
  readonly database: string | undefined;
  readonly schema: string | undefined;
  readonly options: string | undefined;
  readonly applicationName: string | undefined;
  readonly tls: PostgresTls;
  readonly channelBinding: 'disable' | 'prefer' | 'require';
  /** The ways in which the server may authenticate the client, by their names in `require_auth`. */
  readonly authMethods: readonly string[];
  readonly keepAlive: boolean;
  readonly keepAliveDelay: number | undefined;
  readonly maxConnections: number | undefined;
  readonly maxConnectionAge: number | undefined;
  readonly maxIdleTime: number | undefined;
  readonly connectTimeout: number | undefined;
  readonly poolTimeout: number | undefined;
  readonly statementTimeout: number | undefined;
  readonly lockTimeout: number | undefined;
  readonly idleInTransactionTimeout: number | undefined;
}

/** Reads a connection string as libpq does, with Prisma's parameters. Throws a `ConfigError` that starts with `label`. */
export function readPostgresUrl(text: string, environment: Environment, label = 'DATABASE_URL'): PostgresAddress {
  try {
    return readAddress(new Parameters(text, environment));
  } catch (error) {
    throw error instanceof PostgresUrlError ? new ConfigError([`${label}: ${error.message}`]) : error;
  }
}

function readAddress(parameters: Parameters): PostgresAddress {
  const home = variable(parameters.environment, 'HOME');
  return {
    hosts: readHosts(parameters),
    shufflesHosts: parameters.choice('load_balance_hosts', ['disable', 'random']) === 'random',
    serverKind: parameters.choice('target_session_attrs', SERVER_KINDS) ?? 'any',
    user: parameters.text('user') ?? systemUser(parameters.environment),
    password: secretOf(parameters.text('password')),
    passwordFile: parameters.text('passfile') ?? (home && join(home, '.pgpass')),
    database: parameters.text('dbname'),
    schema: parameters.text('schema'),
    options: parameters.text('options'),
    applicationName: parameters.text('application_name') ?? parameters.text('fallback_application_name'),
    tls: readTls(parameters),
    channelBinding: parameters.choice('channel_binding', ['disable', 'prefer', 'require']) ?? 'prefer',
    authMethods: readAuthMethods(parameters.text('require_auth')),
    keepAlive: parameters.text('keepalives') !== '0',
    keepAliveDelay: parameters.limit('keepalives_idle', SECOND),
    maxConnections: parameters.limit('connection_limit'),
    maxConnectionAge: parameters.limit('max_connection_lifetime', SECOND),
    maxIdleTime: parameters.limit('max_idle_connection_lifetime', SECOND),
    connectTimeout: parameters.limit('connect_timeout', SECOND),
    poolTimeout: parameters.limit('pool_timeout', SECOND),
    statementTimeout: least(
      serverTimeout(parameters, 'statement_timeout'),
      parameters.limit('query_timeout'),
      parameters.limit('socket_timeout', SECOND),
    ),
    lockTimeout: parameters.limit('lock_timeout'),
    idleInTransactionTimeout: serverTimeout(parameters, 'idle_in_transaction_session_timeout'),
  };
}

function readHosts(parameters: Parameters): PostgresHost[] {
  const list = (name: string): string[] => parameters.text(name)?.split(',') ?? [];
  const [names, addresses, ports] = [list('host'), list('hostaddr'), list('port')];
  const count = Math.max(names.length, addresses.length, 1);
  if (![names, addresses].every(({ length }) => length === 0 || length === count))
    throw new PostgresUrlError('host and hostaddr must have the same number of entries');
  if (ports.length > 1 && ports.length !== count) throw new PostgresUrlError('expected one port, or one for each host');
  return Array.from({ length: count }, (_, i) => {
    const port = Number(ports[ports.length > 1 ? i : 0] || 5432);
    if (!Number.isInteger(port) || port < 1 || port > 65_535)
      throw new PostgresUrlError('a port must be a number from 1 to 65535');
    const address = addresses[i] || names[i] || localServer(port);
    return { name: names[i] || address, address, port };
  });
}

/** Returns the default host. In libpq that is a Unix socket, whose folder depends on how libpq was built. */
function localServer(port: number): string {
  return SOCKET_FOLDERS.find((folder) => existsSync(join(folder, `.s.PGSQL.${port}`))) ?? 'localhost';
}

function systemUser(environment: Environment): string {
  try {
    return variable(environment, 'USER') ?? userInfo().username;
  } catch {
    throw new PostgresUrlError('it names no user, and the system has no name for the user of this process');
  }
}

/**
 * Returns the allowed methods. `require_auth` lists either the allowed ones, or the forbidden ones each after a `!`.
 */
function readAuthMethods(text: string | undefined): string[] {
  const listed = text?.split(',') ?? [];
  const isNegated = listed.every((method) => method.startsWith('!'));
  const names = isNegated ? listed.map((method) => method.slice(1)) : listed;
  if (!names.every((name) => AUTH_METHODS.includes(name)))
    throw new PostgresUrlError(`require_auth must list some of ${AUTH_METHODS.join(', ')}, all or none after a !`);
  return AUTH_METHODS.filter((method) => names.includes(method) !== isNegated);
}

/**
 * Returns the shorter of a timeout's own parameter and its value in `options`. Sluice sets these timeouts in each
 * transaction, which would otherwise override a shorter one in `options`.
 */
function serverTimeout(parameters: Parameters, name: string): number | undefined {
  const pattern = new RegExp(`${name.replaceAll('_', '[_-]')}=(\\d+)([a-z]*)`, 'i');
  const [, amount = '0', unit] = pattern.exec(parameters.text('options') ?? '') ?? [];
  return least(parameters.limit(name), parseDuration(amount + (unit?.replace('min', 'm') || 'ms')) || undefined);
}

function least(...limits: (number | undefined)[]): number | undefined {
  const given = limits.filter((limit) => limit !== undefined);
  return given.length === 0 ? undefined : Math.min(...given);
}
