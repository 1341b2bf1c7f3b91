import { hash } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { Client } from 'pg';
import { STORED_KEY, withItem } from '../features/stored-keys.repository';
import { KEY_POLICY, teamName } from '../policies';

export const TEAM = 'bench';
/** The template for the ids of the customers that `storeAccounts` creates. */
export const STORED_CUSTOMER = 'customer-{item}';

export interface AccountCounts {
  readonly users: number;
  readonly customers: number;
}

const CUSTOMER_SETTINGS = JSON.stringify({ budget: { usd: 2_000_000, period: 'month' } });

/**
 * Adds users, each with a key and a membership of `TEAM`, and customers to the database of a stopped gateway. They are
 * written directly because the admin API would sync to disk for each.
 */
export function storeAccounts(dataFolder: string, url: string | undefined, counts: AccountCounts): Promise<void> {
  return runWithHashes(dataFolder, url, counts.users, statements(counts));
}

/** Adds keys with limits and a budget to the database of a stopped gateway, and deals them out to its teams. */
export function storeTeamKeys(
  dataFolder: string,
  url: string | undefined,
  { keys, teams }: { readonly keys: number; readonly teams: number },
): Promise<void> {
  const sql = `
    insert into keys (id, team, settings, hash, hint, created_at, revision)
      select 'key_' || substr(hash, 1, 20), '${teamName('')}' || (item % ${teams}), '${JSON.stringify(KEY_POLICY)}',
        hash, 'hint', ${Date.now()}, (select value from revision) + 1 + item from hashes;
    update revision set value = value + ${keys}`;
  return runWithHashes(dataFolder, url, keys, sql);
}

/** Runs `sql` beside a temporary table, `hashes`, that has the number and the hash of each of `count` stored keys. */
export async function runWithHashes(
  dataFolder: string,
  url: string | undefined,
  count: number,
  sql: string,
): Promise<void> {
  const hashes = Array.from({ length: count }, (_, item) => hash('sha256', withItem(STORED_KEY, item)));
  if (url === undefined) {
    const database = new Sqlite(join(dataFolder, 'sluice.db'));
    database.exec(`create temp table hashes as select key as item, value as hash from json_each('${JSON.stringify(hashes)}');
      ${sql}; pragma wal_checkpoint(truncate)`);
    return void database.close();
  }
  const client = new Client(url);
  await client.connect();
  await client.query(`set search_path = sluice;
    create temp table hashes as select item - 1 as item, hash
      from json_array_elements_text('${JSON.stringify(hashes)}') with ordinality as given (hash, item);
    ${sql}; analyze`);
  await client.end();
}

/** The ids of users and keys are scattered, so that consecutive ones are not neighbours in any index. */
function statements({ users, customers }: AccountCounts): string {
  const now = Date.now();
  const head = '(select value from revision)';
  const [user, key] = ['usr', 'key'].map((prefix) => `'${prefix}_' || substr(hash, 1, 20)`);
  const customer = `replace('${STORED_CUSTOMER}', '{item}', substr(cast(1000000 + item as text), 2))`;
  return `
    insert into users (id, email, settings, created_at, revision)
      select ${user}, 'user-' || item || '@example.com', '{}', ${now}, ${head} + 1 + item from hashes;
    insert into members (user_id, team, settings, source, created_at)
      select ${user}, '${TEAM}', '{}', 'api', ${now} from hashes;
    insert into keys (id, team, user_id, settings, hash, hint, created_at, revision)
      select ${key}, '${TEAM}', ${user}, '{"name":"bench"}', hash, 'hint', ${now}, ${head} + ${users + 1} + item from hashes;
    with recursive items (item) as (select 0 union all select item + 1 from items where item + 1 < ${customers})
      insert into customers (code, team, end_user, settings, created_at, revision)
      select ${customer}, '${TEAM}', ${customer}, '${CUSTOMER_SETTINGS}', ${now}, ${head} + ${2 * users + 1} + item from items;
    update revision set value = value + ${2 * users + customers}`;
}
