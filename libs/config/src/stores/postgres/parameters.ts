import { variable, type Environment } from '../../input/environment';
import { suggest } from '../../validation/problems';
import { PostgresUrlError, splitPostgresUrl } from './split-url';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** The variables that libpq reads for parameters which the URL leaves out. */
const VARIABLES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    words(`host hostaddr port user password passfile options sslmode sslnegotiation sslcert sslkey sslcertmode
      sslrootcert sslcrl sslcrldir sslsni ssl_min_protocol_version ssl_max_protocol_version channel_binding require_auth
      requiressl requirepeer gssencmode target_session_attrs load_balance_hosts`).map((name) => [
      name,
      `PG${name.replaceAll('_', '').toUpperCase()}`,
    ]),
  ),
  dbname: 'PGDATABASE',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
};

/** The parameters that have no variable: the rest of libpq's, then Prisma's, then those of the `pg` package. */
const WITHOUT_VARIABLE = words(`sslpassword fallback_application_name keepalives keepalives_idle service replication ssl
  schema sslaccept sslidentity connection_limit pool_timeout socket_timeout max_connection_lifetime
  max_idle_connection_lifetime statement_timeout lock_timeout query_timeout idle_in_transaction_session_timeout`);

/**
 * The ignored parameters. These parameters restrict nothing, and tune features that Sluice never or always uses.
 * Supabase adds `supa` to its URLs.
 */
const WITHOUT_EFFECT = words(`client_encoding keepalives_interval keepalives_count tcp_user_timeout sslcompression
  krbsrvname gsslib gssdelegation pgbouncer statement_cache_size uselibpqcompat supa`);

const KNOWN = [...Object.keys(VARIABLES), ...WITHOUT_VARIABLE, ...WITHOUT_EFFECT];

/** The parameters that Sluice cannot enforce, each with the values that are accepted because they require nothing. */
const UNSUPPORTED: Readonly<Record<string, readonly string[]>> = {
  gssencmode: ['disable', 'prefer'],
  replication: ['0', 'false', 'off', 'no'],
  requirepeer: [],
  service: [],
  sslcertmode: ['allow', 'disable'],
  sslcrldir: [],
  sslsni: ['1'],
};

/** A connection string's parameters. An unknown parameter is refused, because it may be a misspelt restriction. */
export class Parameters {
  private readonly given: ReadonlyMap<string, string>;

  constructor(
    text: string,
    readonly environment: Environment,
  ) {
    this.given = splitPostgresUrl(text.trim());
    for (const name of this.given.keys())
      if (!KNOWN.includes(name)) throw new PostgresUrlError(`unknown parameter "${name}". ${suggest(name, KNOWN)}`);
    for (const [name, harmless] of Object.entries(UNSUPPORTED)) {
      const value = this.text(name);
      if (value === undefined || harmless.includes(value)) continue;
      const other = harmless.length === 0 ? '' : `, other than as ${harmless.join(' or ')}`;
      throw new PostgresUrlError(`${this.label(name)} is not supported${other}`);
    }
  }

  isInUrl(name: string): boolean {
    return this.given.has(name);
  }

  text(name: string): string | undefined {
    const fallback = VARIABLES[name];
    return this.given.get(name) ?? (fallback && variable(this.environment, fallback));
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.text(name);
    const chosen = choices.find((choice) => choice.toLowerCase() === value?.toLowerCase());
    if (value === undefined || chosen !== undefined) return chosen;
    throw new PostgresUrlError(`${this.label(name)} must be one of ${choices.join(', ')}`);
  }

  /** Returns a whole number multiplied by `unit`, or `undefined` for zero, which means no limit. */
  limit(name: string, unit = 1): number | undefined {
    const value = this.text(name) ?? '0';
    if (!/^\d+$/.test(value)) throw new PostgresUrlError(`${this.label(name)} must be a whole number`);
    // Node's timers and PostgreSQL's timeouts overflow at 2^31.
    return Math.min(Number(value) * unit, 2 ** 31 - 1) || undefined;
  }

  private label(name: string): string {
    return this.isInUrl(name) ? name : (VARIABLES[name] ?? name);
  }
}
