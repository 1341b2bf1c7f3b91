import type { PostgresAddress } from '@sluice/config';
import { loadPostgres } from '@sluice/storage';
import { escapeIdentifier, type Client } from 'pg';

/** A row of one of LiteLLM's tables, with whatever columns that version of LiteLLM has. */
export type Row = Readonly<Record<string, unknown>>;

export const PAGE_SIZE = 1000;

/**
 * Rows that belong to no key, and that the import only counts: a table, a condition and a description. `r` is the row
 * as JSON, so that a missing column is not an error.
 */
const NOT_IMPORTED = [
  [
    'Config',
    "r->>'param_name' = 'router_settings' and r->>'param_value' <> '{}'",
    'Sets of router settings stored in the database, such as fallbacks, which must be added to the config',
  ],
  ['GuardrailsTable', 'true', 'Guardrails stored in the database, which must be added to the config'],
  [
    'DeprecatedVerificationToken',
    "(r->>'revoke_at')::timestamp > now() at time zone 'UTC'",
    'Replaced keys that are in their grace period',
  ],
  ['JWTKeyMapping', 'true', 'Mappings from JWTs to keys'],
] as const;

/** Reads LiteLLM's own PostgreSQL database. Tables are named without their `LiteLLM_` prefix. */
export class LitellmRepository {
  private constructor(
    private readonly client: Client,
    readonly schema: string,
    private readonly tables: ReadonlySet<string>,
  ) {}

  /** Runs `work` on one snapshot of the database. The transaction is read-only, so the server would refuse a write. */
  static async read(
    address: PostgresAddress & { readonly schema: string },
    work: (repository: LitellmRepository) => Promise<void>,
  ): Promise<void> {
    const { hosts, schema, connectTimeout = 10_000, statementTimeout = 120_000 } = address;
    const options = {
      name: 'sluice import',
      timeoutMs: connectTimeout * hosts.length,
      queryTimeoutMs: statementTimeout,
    };
    const client = await (await loadPostgres()).connect(address, options);
    try {
      // A row hidden by row-level security would look like a deleted key or a lifted restriction, so make it an error.
      await client.query('begin isolation level repeatable read, read only; set local row_security = off');
      // pg_class also lists the tables that this user may not read, which must not be mistaken for absent ones.
      const { rows } = await client.query<{ relname: string }>(
        'select relname from pg_class join pg_namespace n on n.oid = relnamespace where nspname = $1',
        [schema],
      );
      await work(new LitellmRepository(client, schema, new Set(rows.map(({ relname }) => relname))));
    } finally {
      await client.end().catch(() => undefined);
    }
  }

  has(table: string): boolean {
    return this.tables.has(`LiteLLM_${table}`);
  }

  /**
   * Yields a table's rows without their passwords. The last page has fewer than `PAGE_SIZE` rows, and may be empty. With
   * `withBudget`, each row has the budget that it refers to in `budget_row`.
   */
  async *pages(table: string, withBudget = false): AsyncGenerator<Row[]> {
    if (!this.has(table)) return;
    const rows =
      withBudget && this.has('BudgetTable')
        ? `to_jsonb(t) || jsonb_build_object('budget_row', to_jsonb(b)) as r
          from ${this.path(table)} t left join ${this.path('BudgetTable')} b using (budget_id)`
        : `to_jsonb(t) - 'password' as r from ${this.path(table)} t`;
    await this.client.query(`declare page no scroll cursor for select ${rows}`);
    for (let size = PAGE_SIZE; size === PAGE_SIZE;) {
      const { rows } = await this.client.query<{ r: Row }>(`fetch ${PAGE_SIZE} from page`);
      size = rows.length;
      yield rows.map(({ r }) => r);
    }
    await this.client.query('close page');
  }

  /** Counts each kind of row that is not imported, and leaves out the kinds that have none. */
  async countNotImported(): Promise<{ description: string; count: number }[]> {
    const counts = [];
    for (const [table, where, description] of NOT_IMPORTED.filter(([table]) => this.has(table))) {
      const query = `select count(*)::int as count from (select to_jsonb(t) as r from ${this.path(table)} t) t where ${where}`;
      const count = (await this.client.query<{ count: number }>(query)).rows[0]?.count;
      if (count) counts.push({ description, count });
    }
    return counts;
  }

  private path(table: string): string {
    return `${escapeIdentifier(this.schema)}."LiteLLM_${table}"`;
  }
}
