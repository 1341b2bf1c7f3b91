import type { ConnectionOptions } from 'node:tls';
import type { PostgresAddress, PostgresHost } from '@sluice/config';
import { Client, types } from 'pg';
import { withDeadline } from '../../deadline';
import { DriverError } from '../driver';
import { passwordFor, restrictAuthentication } from './authentication';
import { isTlsError, mayWantOtherEncryption, toDriverError } from './faults';
import { tlsOptions } from './tls-options';

export interface ConnectOptions {
  /** The timeout for all the hosts together. */
  readonly timeoutMs: number;
  /** Certificates to trust besides the system's. */
  readonly ca?: string;
  /** The connection's name at the server, if the URL gives no `application_name`. */
  readonly name?: string;
  /** A timeout for each query, for code that sets no deadlines of its own. */
  readonly queryTimeoutMs?: number;
}

/** The numeric types that `pg` returns as text by default. */
const WIDE_NUMBERS: readonly number[] = [types.builtins.INT8, types.builtins.NUMERIC];

class NoTlsError extends DriverError {
  constructor() {
    super('setup', 'the server does not support SSL connections, and the URL requires them');
  }
}

/** Tries the hosts in turn, as libpq does, until one is of the wanted kind. Rejects with a `DriverError`. */
export async function connect(address: PostgresAddress, options: ConnectOptions): Promise<Client> {
  const { timeoutMs, ca } = options;
  const hosts = address.shufflesHosts ? shuffled(address.hosts) : address.hosts;
  const timeoutForEach = Math.min(address.connectTimeout ?? Infinity, Math.ceil(timeoutMs / hosts.length));
  const reasons: string[] = [];
  for (const host of hosts) {
    const tls = address.tls.mode === 'disable' || isSocket(host) ? undefined : tlsOptions(address.tls, host.name, ca);
    const attempt = new HostAttempt(address, host, options);
    try {
      return await withDeadline(attempt.connect(tls), timeoutForEach);
    } catch (thrown) {
      attempt.abandon();
      const error = toDriverError(thrown);
      // A start-up parameter that the server rejects would be rejected again, so this is a setup error.
      if (error.fault !== 'outage' && error.fault !== 'slow') throw new DriverError('setup', error.message);
      reasons.push(hosts.length === 1 ? error.message : `${host.name}:${host.port}: ${error.message}`);
    }
  }
  throw new DriverError('outage', reasons.join('; '));
}

/** Connects to one host, with and without TLS in the order that `sslmode` gives. */
class HostAttempt {
  private client: Client | undefined = undefined;
  private processId: number | undefined = undefined;

  constructor(
    private readonly address: PostgresAddress,
    private readonly host: PostgresHost,
    private readonly options: ConnectOptions,
  ) {}

  async connect(tls: ConnectionOptions | undefined): Promise<Client> {
    const client = await this.negotiate(tls);
    const { serverKind, applicationName } = this.address;
    // PgBouncer would leave the name on a session that others share. A pooler gives its clients made-up process ids.
    if (applicationName === undefined)
      await client.query("select set_config('application_name', $1, false) where pg_backend_pid() = $2", [
        this.options.name ?? 'sluice',
        this.processId,
      ]);
    if (serverKind === 'any' || serverKind === 'prefer-standby') return client;
    const { rows } = await client.query<{ kinds: string[] }>(`select array[
      case when pg_is_in_recovery() then 'standby' else 'primary' end,
      case current_setting('transaction_read_only') when 'on' then 'read-only' else 'read-write' end] as kinds`);
    if (rows[0]?.kinds.includes(serverKind)) return client;
    throw new DriverError('outage', `the server is not ${serverKind}`);
  }

  abandon(): void {
    this.client?.connection.stream.destroy();
  }

  private async negotiate(tls: ConnectionOptions | undefined): Promise<Client> {
    const { mode } = this.address.tls;
    if (tls === undefined || (mode !== 'prefer' && mode !== 'allow')) return this.open(tls);
    const [first, second] = mode === 'prefer' ? [tls, undefined] : [undefined, tls];
    try {
      return await this.open(first);
    } catch (error) {
      // A certificate that fails the verification which the URL asks for must not cause a fallback to plain text.
      const isTlsUnusable = error instanceof NoTlsError || (isTlsError(error) && !tls.rejectUnauthorized);
      if (!isTlsUnusable && !mayWantOtherEncryption(error)) throw error;
      this.abandon();
      return this.open(second).catch((later: unknown) => {
        const isSameRefusal = later instanceof NoTlsError || mayWantOtherEncryption(later);
        throw isSameRefusal && !isTlsUnusable ? error : later;
      });
    }
  }

  private async open(tls: ConnectionOptions | undefined): Promise<Client> {
    const { address, host } = this;
    const isDirect = tls !== undefined && address.tls.isDirect;
    const client = (this.client = new Client({
      host: host.address,
      port: host.port,
      user: address.user,
      password: () => passwordFor(address, host),
      database: address.database ?? address.user,
      options: address.options,
      application_name: address.applicationName,
      ssl: tls ?? false,
      sslnegotiation: isDirect ? 'direct' : 'postgres',
      enableChannelBinding: tls !== undefined && address.channelBinding !== 'disable',
      keepAlive: address.keepAlive,
      keepAliveInitialDelayMillis: address.keepAliveDelay,
      query_timeout: this.options.queryTimeoutMs,
      pipeline: true,
      types: {
        getTypeParser: (type: number) =>
          WIDE_NUMBERS.includes(type) ? Number : (types.getTypeParser(type) as unknown),
      },
    }));
    // A connection that breaks while it is in use fails its query.
    client.on('error', () => undefined);
    client.connection.once('backendKeyData', ({ processID }: { processID: number }) => (this.processId = processID));
    const confirmAuthentication = restrictAuthentication(client, address, tls !== undefined);
    // A server without TLS replies with the one byte N, and pg's error for that has no code.
    let isTlsRefused = false;
    if (tls !== undefined && !isDirect)
      client.connection.stream.once('data', (bytes: Buffer) => (isTlsRefused = bytes.toString() === 'N'));
    await client.connect().catch((error: unknown) => {
      throw isTlsRefused ? new NoTlsError() : error;
    });
    confirmAuthentication();
    return client;
  }
}

function isSocket({ address }: PostgresHost): boolean {
  return address.startsWith('/');
}

function shuffled<T>(items: readonly T[]): T[] {
  const ranked = items.map((item) => ({ item, rank: Math.random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
