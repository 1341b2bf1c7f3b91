import { Redis } from 'ioredis';
import { Client } from 'pg';
import type { SharedStores } from '../accounts/shared-stores';
import { fieldOf, readSystemFile } from '../process-tree';

/** What PostgreSQL and Valkey report about themselves at one moment. */
export interface StoreReading {
  readonly postgresPid: number | undefined;
  readonly valkeyPid: number;
  /** The position in PostgreSQL's write-ahead log. */
  readonly walBytes: number;
  readonly databaseBytes: number;
  /** The number of connections to PostgreSQL, apart from the one that takes the reading. */
  readonly connections: number;
  readonly maxConnections: number;
  readonly valkeyBytes: number;
}

type Row = Record<'pid' | 'walBytes' | 'databaseBytes' | 'connections' | 'maxConnections', number>;

export async function readStores({ env }: SharedStores): Promise<StoreReading> {
  const [postgres, valkey] = [new Client(env.DATABASE_URL), new Redis(env.REDIS_URL)];
  try {
    await postgres.connect();
    const { rows } = await postgres.query<Row>(`select pg_backend_pid() as pid,
      (pg_current_wal_insert_lsn() - '0/0')::float8 as "walBytes",
      pg_database_size(current_database())::float8 as "databaseBytes",
      (select count(*)::int - 1 from pg_stat_activity where backend_type = 'client backend') as connections,
      current_setting('max_connections')::int as "maxConnections"`);
    const { pid, ...figures } = rows[0] as Row;
    const info = await valkey.info();
    const field = (name: string): number => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)?.[1]);
    return {
      ...figures,
      postgresPid: fieldOf(readSystemFile(`/proc/${pid}/status`), 'PPid') ?? undefined,
      valkeyPid: field('process_id'),
      valkeyBytes: field('used_memory'),
    };
  } finally {
    valkey.disconnect();
    await postgres.end();
  }
}
