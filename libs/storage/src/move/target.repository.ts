import { UNFINISHED_MOVE } from '../migrations/migrate';
import type { Session } from '../session';
import { Sql, join, sql } from '../sql';
import { CHECKSUM, HASH_DIGITS, NULL_TEXT, ROWS, SEPARATOR, sumName, type Totals } from './totals';
import { quoted, type Column, type Table, type Value } from './values';

/** An arbitrary number, other than the migrations' lock, so that a gateway is refused at once and does not wait. */
const ADVISORY_LOCK = 0x736c756d6f76;
/** No release knows this version, so releases that do not know the mark also refuse to start. */
const UNKNOWN_VERSION = 2 ** 31 - 1;

/** What a finished move records in the table `sqlite_move`, which exists only in a database that was moved into. */
export interface Receipt {
  readonly source_created_at: number;
  /** The source's last use, without and with the requests in its journal. */
  readonly last_use: number;
  readonly last_use_with_journal: number;
  readonly requests: number;
  /** A digest of what was copied, which shows whether PostgreSQL has been used since. */
  readonly digest: string;
}

export interface TargetColumn {
  readonly table: string;
  readonly name: string;
  readonly type: string;
  readonly sequence: string | null;
}

/** The move's statements in PostgreSQL, within one transaction. */
export class TargetRepository {
  constructor(
    private readonly session: Session,
    private readonly schema: string,
  ) {}

  /** Waits for any other move into this database. */
  async takeTurn(): Promise<void> {
    await this.session.rows(sql`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
  }

  async commit(): Promise<void> {
    await this.session.run(sql`commit`);
  }

  async mark(): Promise<void> {
    await this.session.run(sql`insert into sluice.migrations
      values (${join([UNFINISHED_MOVE, UNKNOWN_VERSION, Date.now()])})`);
  }

  /** Removes the mark of an unfinished move, and returns true if there was one. */
  async unmark(): Promise<boolean> {
    if (!(await this.has('migrations'))) return false;
    return (await this.session.run(sql`delete from sluice.migrations where version = ${UNFINISHED_MOVE}`)) > 0;
  }

  /** Lists the tables in the order of their creation. A partitioned table is listed once, without its partitions. */
  columns(): Promise<TargetColumn[]> {
    return this.session.rows(sql`select c.relname as table, a.attname as name, t.typname as type,
        pg_get_serial_sequence(c.oid::regclass::text, a.attname) as sequence
      from pg_class as c join pg_namespace as n on n.oid = c.relnamespace
        join pg_attribute as a on a.attrelid = c.oid join pg_type as t on t.oid = a.atttypid
      where n.nspname = ${this.schema} and c.relkind in ('r', 'p') and not c.relispartition
        and a.attnum > 0 and not a.attisdropped order by c.oid, a.attnum`);
  }

  async receipt(): Promise<Receipt | undefined> {
    if (!(await this.has('sqlite_move'))) return undefined;
    return (await this.session.rows<Receipt>(sql`select * from sluice.sqlite_move`))[0];
  }

  async saveReceipt({ source_created_at, last_use, last_use_with_journal, requests, digest }: Receipt): Promise<void> {
    await this.session.run(sql`drop table if exists sluice.sqlite_move`);
    await this.session.run(sql`create table sluice.sqlite_move (source_created_at bigint primary key,
      last_use bigint not null, last_use_with_journal bigint not null, requests bigint not null, digest text not null)`);
    await this.session.run(sql`insert into sluice.sqlite_move
      values (${join([source_created_at, last_use, last_use_with_journal, requests, digest])})`);
  }

  hasRows({ name }: Table): Promise<boolean> {
    return this.finds(new Sql(`select 1 from sluice.${quoted(name)} limit 1`));
  }

  async lastRequestId(): Promise<string | undefined> {
    return (await this.session.rows<{ id: string }>(sql`select id from sluice.requests order by id desc limit 1`))[0]
      ?.id;
  }

  hasReplicaSince(time: number): Promise<boolean> {
    return this.finds(sql`select 1 from sluice.replicas where seen_at >= ${time}`);
  }

  async lock(tables: readonly Table[]): Promise<void> {
    await this.session.run(new Sql(`lock table ${namesOf(tables)}`));
  }

  async empty(tables: readonly Table[]): Promise<void> {
    await this.session.run(new Sql(`truncate ${namesOf(tables)}`));
  }

  /** Triggers adapt the rows of earlier releases, and must not change rows that are copied. */
  async setTriggers({ name }: Table, state: 'enable' | 'disable'): Promise<void> {
    await this.session.run(new Sql(`alter table sluice.${quoted(name)} ${state} trigger user`));
  }

  async insert({ name, columns }: Table, rows: readonly (readonly Value[])[]): Promise<void> {
    const arrays = columns.map((column, i) => `{${rows.map((row) => element(row[i] ?? null, column)).join(',')}}`);
    const text = `insert into sluice.${quoted(name)} (${columns.map((column) => quoted(column.name)).join(', ')})
      overriding system value select * from unnest(${columns.map(({ type }) => `?::${type}[]`).join(', ')})`;
    await this.session.run(new Sql(text, arrays));
  }

  async advanceSequence({ table, name, sequence }: TargetColumn): Promise<void> {
    const text = `select setval(?, max(${quoted(name)})) from sluice.${quoted(table)} having max(${quoted(name)}) > 0`;
    await this.session.rows(new Sql(text, [sequence]));
  }

  async analyze(tables: readonly Table[]): Promise<void> {
    await this.session.run(new Sql(`analyze ${namesOf(tables)}`));
  }

  /** Computes what `Tally` does, in PostgreSQL's exact `numeric`. */
  async totals({ name, columns }: Table): Promise<Totals> {
    const line = `array_to_string(array[${columns.map(asText).join(', ')}], '${SEPARATOR}', '${NULL_TEXT}')`;
    const digits = `left(encode(sha256(convert_to(${line}, 'UTF8')), 'hex'), ${HASH_DIGITS})`;
    const figures = new Map([[ROWS, 'count(*)']]);
    for (const column of columns)
      if (column.kind === 'integer') figures.set(sumName(column), `sum(${quoted(column.name)})`);
    figures.set(CHECKSUM, `sum(('x' || ${digits})::bit(${4 * HASH_DIGITS})::bigint)`);
    const selected = [...figures.values()].map((figure) => `coalesce(${figure}, 0)::text`).join(', ');
    const [row] = await this.session.rows<{ figures: string[] }>(
      new Sql(`select array[${selected}] as figures from sluice.${quoted(name)}`),
    );
    return Object.fromEntries([...figures.keys()].map((figure, i) => [figure, row?.figures[i] ?? '']));
  }

  private has(table: string): Promise<boolean> {
    return this.finds(sql`select 1 from pg_tables where schemaname = ${this.schema} and tablename = ${table}`);
  }

  private async finds(query: Sql): Promise<boolean> {
    return (await this.session.rows(query)).length > 0;
  }
}

function namesOf(tables: readonly Table[]): string {
  return tables.map(({ name }) => `sluice.${quoted(name)}`).join(', ');
}

/** Writes a value in PostgreSQL's array syntax. */
function element(value: Value, { kind }: Column): string {
  if (value === null) return 'null';
  if (kind === 'text') return `"${(value as string).replace(/["\\]/g, '\\$&')}"`;
  if (kind === 'bytes') return `"\\\\x${value}"`;
  return Object.is(value, -0) ? '-0' : `${value}`;
}

function asText({ name, kind }: Column): string {
  if (kind === 'float') return `encode(float8send(${quoted(name)}), 'hex')`;
  return kind === 'bytes' ? `encode(${quoted(name)}, 'hex')` : `${quoted(name)}::text`;
}
