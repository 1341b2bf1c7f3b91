import type { PostgresConfig } from '@sluice/config';
import type { Client } from 'pg';

/**
 * The schema that holds Sluice's tables. That is the one which the URL's `schema` parameter names, with two exceptions.
 * Earlier releases ignored the parameter, so tables in the default schema stay in use. And a URL that was written for
 * Prisma names another application's schema, from which that application's migrations may drop unknown tables.
 */
export async function chooseSchema(client: Client, { schema, urlSchema }: PostgresConfig): Promise<string> {
  if (urlSchema === undefined) return schema;
  const { rows } = await client.query<{ name: string; is_sluice: boolean }>(
    `select schemaname as name, array_agg(tablename::text) @> '{migrations,revision,tag_usage}' as is_sluice
      from pg_tables where schemaname in ($1, $2) group by 1`,
    [urlSchema, schema],
  );
  const [named, usual] = [urlSchema, schema].map((wanted) => rows.find(({ name }) => name === wanted));
  return named?.is_sluice || (named === undefined && !usual?.is_sluice) ? urlSchema : schema;
}
