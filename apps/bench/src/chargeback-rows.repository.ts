import { Client } from 'pg';
import { DAY_MS } from '@sluice/core';
import { DAYS } from './ledger-rows';

export const USERS = 600;

const COUNTS = `count(*), 0, sum(input_tokens), 0, 0, sum(output_tokens), 0, sum(cost), 0, 0`;
const SUMS = `requests, errors, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reasoning_tokens, cost,
  estimated_requests, unpriced_requests`;

/**
 * Fills a migrated PostgreSQL schema with `rows` requests over the days from `start`, and with the sums that reports
 * read. Each user has one key, uses five models at two providers each, and is in one of 40 teams.
 */
export async function generateMonth(url: string, schema: string, rows: number, start: number): Promise<void> {
  const client = new Client(url);
  await client.connect();
  try {
    await client.query(
      `set search_path = "${schema}"; set work_mem = '64MB'; set synchronous_commit = off; select setseed(0)`,
    );
    for (let day = 0; day < DAYS; day++) {
      const count = Math.floor((rows * (day + 1)) / DAYS) - Math.floor((rows * day) / DAYS);
      await client.query(oneDay(start + day * DAY_MS, count));
    }
    await client.query('vacuum analyze requests, usage, target_usage');
  } finally {
    await client.end();
  }
}

function oneDay(start: number, count: number): string {
  const bySpan = 'from generated, (values (3600), (86400)) as spans(span)';
  return `create temporary table generated on commit drop as
      select time, lpad(to_hex(time), 12, '0') as hex, i, 'key-' || person as key_id, 'team-' || person % 40 as team,
        'user-' || person as user_id, 'model-' || model as model, 'provider-' || (model + side) % 3 as provider,
        input_tokens, output_tokens, 1000 * (input_tokens + 5 * output_tokens) as cost
      from (select i, ${start} + i * ${DAY_MS} / ${count} as time, floor(random() * ${USERS})::int as person,
          floor(random() * 5)::int as model, floor(random() * 2)::int as side,
          floor(random() * 20000)::bigint as input_tokens, floor(random() * 1000)::bigint as output_tokens
        from generate_series(0::bigint, ${count - 1}) as i) as drawn;
    insert into requests (id, time, key_id, team, user_id, end_user, endpoint, model, stream, status, outcome, duration_ms,
        input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reasoning_tokens, estimated, cost, unpriced,
        price_version, attempts, backfill)
      select substr(hex, 1, 8) || '-' || substr(hex, 9) || '-7000-8000-' || lpad(to_hex(i), 12, '0'), time, key_id, team,
        user_id, case when i % 4 = 0 then 'customer-' || i % 9973 end, 'chat', model, 0, 200, 'ok', 10 * output_tokens,
        input_tokens, 0, 0, output_tokens, 0, 0, cost, 0, 'earlier',
        '[{"provider":"' || provider || '","model":"' || model || '","outcome":"ok","status":200,"duration_ms":1.000}]', null
      from generated;
    insert into usage (span, start, team, key_id, model, ${SUMS})
      select span, time - time % (span * 1000), team, key_id, model, ${COUNTS} ${bySpan} group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
    insert into target_usage (span, start, team, user_id, model, provider, target_model, ${SUMS}, cache_hits, saved,
        exempt_requests, exempt_tokens, estimated_attempts, unpriced_attempts)
      select span, time - time % (span * 1000), team, user_id, model, provider, model, ${COUNTS}, 0, 0, 0, 0, 0, 0
      ${bySpan} group by 1, 2, 3, 4, 5, 6 order by 1, 2, 3, 4, 5, 6`;
}
