import { DAY_MS } from '@sluice/core';
import { teamName } from '../policies';
import { runWithHashes } from './stored-accounts.repository';

const SUMS = `requests errors input_tokens cache_read_tokens cache_write_tokens output_tokens reasoning_tokens cost
  estimated_requests unpriced_requests`.split(/\s+/);

/**
 * Adds keys to the database of a stopped gateway. Each has a name, a budget, an audit entry and a user with a budget.
 * Half of them expire, and nine in ten have been used on each of the last `days` days.
 */
export function storeListedKeys(
  dataFolder: string,
  url: string | undefined,
  { keys, teams, days }: Readonly<Record<'keys' | 'teams' | 'days', number>>,
): Promise<void> {
  const now = Date.now();
  const today = now - (now % DAY_MS);
  const head = '(select value from revision)';
  const [user, key] = ['usr', 'key'].map((prefix) => `'${prefix}_' || substr(hash, 1, 20)`);
  const team = `'${teamName('')}' || (item % ${teams})`;
  const budget = `"budget":{"usd":' || (1 + item % 97) || ',"period":"total"}`;
  const expiry = `case when item % 2 = 0 then ',"expires_at":"' || (2100 + item % 50) || '-01-01T00:00:00.000Z"' else '' end`;
  const cost = '(item % 89) * 100000000';
  const usage = Array.from({ length: days }, (_, i) => today - (i + 1) * DAY_MS).map(
    (day) => `
      insert into usage (span, start, team, key_id, model, ${SUMS.join()})
        select 86400, ${day}, ${team}, ${key}, 'demo', ${SUMS.map((sum) => (sum === 'cost' ? cost : Number(sum === 'requests'))).join()}
        from hashes where item % 10 > 0;
      insert into spend (holder, day, cost) select 'key:' || ${key}, ${day}, ${cost} from hashes where item % 10 > 0;
      insert into spend (holder, day, cost) select 'user:' || ${user}, ${day}, ${cost} from hashes where item % 10 > 0;`,
  );
  const sql = `
    insert into users (id, email, settings, created_at, revision)
      select ${user}, 'user-' || item || '@example.com', '{${budget}}', ${now}, ${head} + 1 + item from hashes;
    insert into members (user_id, team, settings, source, created_at) select ${user}, ${team}, '{}', 'api', ${now} from hashes;
    insert into keys (id, team, user_id, settings, hash, hint, created_at, revision)
      select ${key}, ${team}, ${user}, '{"name":"app-' || item || '","rpm":600,${budget}' || ${expiry} || '}',
        hash, substr(hash, 61), ${now}, ${head} + ${keys + 1} + item from hashes;
    insert into audit (id, time, actor, action, target, team, changes)
      select ${head} + ${keys + 1} + item, ${now}, 'user:user-' || item || '@example.com', 'key.create', ${key}, ${team}, '{}' from hashes;
    ${usage.join('')}
    update revision set value = value + ${2 * keys}`;
  return runWithHashes(dataFolder, url, keys, sql);
}
