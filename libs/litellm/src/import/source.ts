import { ConfigError, readPostgresUrl, type PostgresAddress } from '@sluice/config';
import { loadPostgres } from '@sluice/storage';
import { escapeIdentifier, type Client } from 'pg';

/** With whatever columns this version of LiteLLM has. */
export type Row = Readonly<Record<string, unknown>>;
export type Print = (line: string) => void;

const PAGE = 1000;
const PROGRESS_EVERY = 10 * PAGE;

/** Each with the columns that name a row. Only the keys' must exist. */
const TABLES = {
  keys: ['VerificationToken', 'token'],
  teams: ['TeamTable', 'team_id'],
  users: ['UserTable', 'user_id'],
  budgets: ['BudgetTable', 'budget_id'],
  teamMembers: ['TeamMembership', 'user_id', 'team_id'],
  organizations: ['OrganizationTable', 'organization_id'],
  organizationMembers: ['OrganizationMembership', 'user_id', 'organization_id'],
  projects: ['ProjectTable', 'project_id'],
  permissions: ['ObjectPermissionTable', 'object_permission_id'],
  aliases: ['ModelTable', 'id'],
  accessGroups: ['AccessGroupTable', 'access_group_id'],
  tags: ['TagTable', 'tag_name'],
  policies: ['PolicyAttachmentTable', 'attachment_id'],
} as const;

/** What belongs to no key, and is only counted. `r` is the row as JSON, so that a missing column is no error. */
const LEFT_BEHIND = [
  ['ProxyModelTable', 'true', 'Models stored in the database, which must be added to the config'],
  ['GuardrailsTable', 'true', 'Guardrails stored in the database, which must be added to the config'],
  [
    'EndUserTable',
    "r->>'blocked' = 'true' or r->>'budget_id' is not null or r->>'allowed_model_region' is not null",
    'Customers with a block, a budget or a region, which Sluice does not enforce',
  ],
  ['TagTable', "r->>'budget_id' is not null", 'Tags with a budget, which does not hold for tags that a request brings'],
  [
    'DeprecatedVerificationToken',
    "(r->>'revoke_at')::timestamp > now() at time zone 'UTC'",
    'Replaced keys that are in their grace period',
  ],
  ['JWTKeyMapping', 'true', 'Mappings from JWTs to keys'],
] as const;

export type Table = keyof typeof TABLES;

/** LiteLLM's tables, as they were at one moment. */
export class Source {
  /** The database and the schema. */
  name = '';
  readonly leftBehind: string[] = [];
  private readonly tables = new Map<Table, Map<string, Row>>();

  /** The transaction is read-only, so the server itself would refuse a write. */
  static async read(url: string, print: Print): Promise<Source> {
    const given = readPostgresUrl(url, process.env, '--database-url');
    const address = { ...given, database: given.database ?? 'postgres' };
    let client: Client | undefined;
    try {
      client = await connect(address);
      // A row that a policy hides would pass for a deleted key, or for no restriction. This makes it an error.
      await client.query('begin isolation level repeatable read, read only; set local row_security = off');
      const source = new Source();
      await source.fill(client, address, print);
      return source;
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      throw error instanceof ConfigError
        ? error
        : sourceError(`LiteLLM's database cannot be read (${message || code})`);
    } finally {
      await client?.end().catch(() => undefined);
    }
  }

  all(table: Table): Row[] {
    return [...(this.tables.get(table)?.values() ?? [])];
  }

  get(table: Table, ...id: unknown[]): Row | undefined {
    return this.tables.get(table)?.get(JSON.stringify(id));
  }

  private async fill(client: Client, { schema = 'public', database }: PostgresAddress, print: Print): Promise<void> {
    this.name = `${database}/${schema}`;
    // The catalogue also lists the tables that this user may not read, which must not pass for absent ones.
    const listed = await client.query<{ relname: string }>(
      'select relname from pg_class join pg_namespace n on n.oid = relnamespace where nspname = $1',
      [schema],
    );
    const has = (table: string): boolean => listed.rows.some(({ relname }) => relname === `LiteLLM_${table}`);
    const path = (table: string): string => `${escapeIdentifier(schema)}."LiteLLM_${table}"`;
    if (!has(TABLES.keys[0]))
      throw sourceError(
        `the schema "${schema}" has no table LiteLLM_${TABLES.keys[0]}. Name another with ?schema=NAME`,
      );
    for (const [name, [table, ...id]] of Object.entries(TABLES).filter(([, [table]]) => has(table))) {
      const rows = new Map<string, Row>();
      this.tables.set(name as Table, rows);
      await client.query(
        `declare page no scroll cursor for select to_jsonb(t) - 'password' as r from ${path(table)} t`,
      );
      for (let size = PAGE; size === PAGE;) {
        const page = await client.query<{ r: Row }>(`fetch ${PAGE} from page`);
        for (const { r } of page.rows) rows.set(JSON.stringify(id.map((column) => r[column])), r);
        size = page.rows.length;
        if (size < PAGE ? rows.size > 0 : rows.size % PROGRESS_EVERY === 0)
          print(`Read from LiteLLM_${table}: ${rows.size}`);
      }
      await client.query('close page');
    }
    for (const [table, where, what] of LEFT_BEHIND.filter(([table]) => has(table))) {
      const query = `select count(*)::int as count from (select to_jsonb(t) as r from ${path(table)} t) t where ${where}`;
      const count = (await client.query<{ count: number }>(query)).rows[0]?.count;
      if (count) this.leftBehind.push(`${what}: ${count}`);
    }
  }
}

async function connect(address: PostgresAddress): Promise<Client> {
  const { hosts, connectTimeout = 10_000, statementTimeout = 120_000 } = address;
  const options = { name: 'sluice import', timeoutMs: connectTimeout * hosts.length, queryTimeoutMs: statementTimeout };
  return (await loadPostgres()).connect(address, options);
}

/** It never holds the URL, which has a password. */
function sourceError(problem: string): ConfigError {
  return new ConfigError([`--database-url: ${problem}`]);
}

/** Prisma stores UTC without saying so. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== 'string') return undefined;
  const time = Date.parse(/(?:Z|[+-]\d\d:\d\d)$/.test(value) ? value : `${value}Z`);
  return Number.isNaN(time) ? undefined : time;
}

/** A name from LiteLLM, without the characters that Sluice's names cannot have. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.replace(/[\p{Cc}\p{Cs}]/gu, '\ufffd') : undefined;
}

export function listOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
