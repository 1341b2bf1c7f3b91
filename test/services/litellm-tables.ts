import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PEERS } from '../../apps/bench/src/paths';
import { sha256 } from '../support/litellm-rig';
import type { PostgresServer } from './postgres-server';

const SCHEMA_FILE = join(PEERS, 'litellm/lib/python3.12/site-packages/litellm/proxy/schema.prisma');
const TYPES: Record<string, string> = {
  ...{ String: 'text', Int: 'integer', BigInt: 'bigint', Float: 'double precision' },
  ...{ Boolean: 'boolean', Json: 'jsonb', DateTime: 'timestamp(3)', Bytes: 'bytea' },
};

/** The tables that Prisma would make from the installed LiteLLM's schema, with their types and defaults and no constraints. */
function definitions(schema: string) {
  const text = readFileSync(SCHEMA_FILE, 'utf8').replace(/\/\/.*/g, '');
  return [...text.matchAll(/^model (\w+) \{([^]*?)^\s*\}\s*$/gm)].map(([, table, body]) => {
    const columns = [...body!.matchAll(/^\s*(\w+)[ \t]+(\w+)(\[\])?(.*)/gm)].flatMap(
      ([, name, type, list = '', rest]) => {
        const given = /@default\(("[^"]*"|[\d.]+|true|false|\[\]|now\(\))\)/.exec(rest!)?.[1];
        const usual = given
          ?.replace(/^\[\]$/, "'{}'")
          .replaceAll('"', "'")
          .replace('now()', "(clock_timestamp() at time zone 'UTC')");
        const column = /@map\("(\w+)"\)/.exec(rest!)?.[1] ?? name;
        return TYPES[type!] ? `"${column}" ${TYPES[type!]}${list} default ${usual ?? 'null'}` : [];
      },
    );
    return `create table "${schema}"."${table}" (${columns.join(', ')});`;
  });
}

export const secretOf = (alias: string) => `sk-made-by-litellm-${alias}`;

export class LitellmTables {
  private constructor(
    private readonly server: PostgresServer,
    readonly schema: string,
  ) {}

  static async create(server: PostgresServer, schema: string) {
    await server.query(`create schema if not exists "${schema}"; ${definitions(schema).join('\n')}`);
    return new LitellmTables(server, schema);
  }

  /** With parameters that only Prisma knows. */
  get url() {
    return `${this.server.url}?schema=${this.schema}&connection_limit=10&pool_timeout=60&pgbouncer=true&sslmode=prefer`;
  }

  /** `#Name` stands for a table. */
  run(text: string, values: unknown[] = []) {
    return this.server.query(text.replace(/#(\w+)/g, `"${this.schema}"."LiteLLM_$1"`), values);
  }

  async add(table: string, ...rows: object[]) {
    for (const row of rows) {
      const columns = Object.keys(row).join(', ');
      await this.run(
        `insert into #${table} (${columns}) select ${columns} from json_populate_record(null::#${table}, $1)`,
        [JSON.stringify(row)],
      );
    }
  }

  keys(byAlias: Record<string, object>) {
    const rows = Object.entries(byAlias).map(([key_alias, fields]) => {
      const secret = secretOf(key_alias);
      return { token: sha256(secret), key_name: `sk-...${secret.slice(-4)}`, key_alias, models: [], ...fields };
    });
    return this.add('VerificationToken', ...rows);
  }
}

/** Every row of a schema, with the transaction that last wrote it. */
export async function dump(server: PostgresServer, schema: string) {
  const tables = await server.query('select tablename from pg_tables where schemaname = $1 order by 1', [schema]);
  const parts = tables.map(
    ({ tablename }) =>
      `select '${tablename}' as name, array_agg(xmin || t::text order by t::text) as rows from "${schema}"."${tablename}" t`,
  );
  return parts.length === 0 ? [] : server.query(`${parts.join(' union all ')} order by 1`);
}
