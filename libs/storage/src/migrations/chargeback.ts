import type { DatabaseKind } from '../drivers/driver';

const SUMS = `requests errors input_tokens cache_read_tokens cache_write_tokens output_tokens reasoning_tokens cost
  estimated_requests unpriced_requests cache_hits saved`.split(/\s+/);
const MORE_SUMS = ['exempt_requests', 'exempt_tokens', 'estimated_attempts', 'unpriced_attempts'];

/** Part of migration 5: reports by user, customer and provider, corrections, and counts of refusals. */
export function addChargeback(kind: DatabaseKind, name: string): string[] {
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  const names = (...columns: string[]): string => columns.map((column) => `${column} ${name} not null`).join(', ');
  return [
    `create table sluice.target_usage (span integer not null, start bigint not null,
      ${names('team', 'user_id', 'model', 'provider', 'target_model')},
      ${[...SUMS, ...MORE_SUMS].map((sum) => `${sum} bigint not null`).join(', ')},
      primary key (span, start, team, user_id, model, provider, target_model)) ${clustered}`,
    'alter table sluice.tag_usage add column exempt_requests bigint not null default 0',
    'alter table sluice.tag_usage add column exempt_tokens bigint not null default 0',
    ...prepareBackfill(kind, name),
    'create index requests_by_user on sluice.requests (user_id, id) where user_id is not null',
    'create index requests_by_end_user on sluice.requests (end_user, id) where end_user is not null',

    'alter table sluice.requests add column original text',
    'alter table sluice.spend add column corrected_at bigint',
    'create index spend_by_correction on sluice.spend (corrected_at) where corrected_at is not null',
    `create table sluice.repricings (id ${name} primary key, created_at bigint not null, actor text not null,
      from_time bigint not null, to_time bigint not null, model text, reason text not null, dry_run smallint not null,
      after_id ${name} not null, figures text not null, worker text not null, updated_at bigint not null,
      completed_at bigint)`,
    'create index repricings_running on sluice.repricings (id) where completed_at is null',
    `create table sluice.adjustments (id ${name} primary key, time bigint not null, created_at bigint not null,
      actor text not null, ${names('key_id', 'team', 'user_id', 'end_user', 'fingerprint')}, amount bigint not null,
      reason text not null, idempotency_key ${name} unique)`,
    'create index adjustments_by_time on sluice.adjustments (time)',
    'create index adjustments_by_fingerprint on sluice.adjustments (fingerprint, created_at)',
    `create table sluice.spend_resets (holder ${name} not null, start bigint not null, time bigint not null,
      primary key (holder, start)) ${clustered}`,

    `create table sluice.refusals (start bigint not null, ${names('team', 'user_id', 'key_id', 'account', 'reason')},
      refusals bigint not null, primary key (start, team, user_id, key_id, account, reason)) ${clustered}`,
  ];
}

/**
 * Reading every request would hold the migration's locks for too long, so the ledger's `Backfill` does that later. Until
 * it has, and for good where the requests have been pruned, the daily sums count under the provider `unknown`.
 *
 * `requests.backfill` is 1 for the rows that exist now, and 2 for those that an earlier release stores from now on.
 */
function prepareBackfill(kind: DatabaseKind, name: string): string[] {
  const spend = (holder: string, table: string): string =>
    `insert into sluice.spend as old (holder, day, cost)
      select ${holder}, start, sum(cost) from sluice.${table} where span = 86400 and cost > 0 group by 1, 2
      on conflict (holder, day) do update set cost = old.cost + excluded.cost`;
  return [
    'alter table sluice.requests add column backfill smallint default 1',
    kind === 'postgres'
      ? 'alter table sluice.requests alter column backfill set default 2'
      : `create trigger requests_of_earlier_release after insert on sluice.requests when new.backfill = 1
          begin update requests set backfill = 2 where id = new.id; end`,
    'create index requests_to_backfill on sluice.requests (id) where backfill = 2',
    `create table sluice.backfill (id integer primary key, last_id ${name})`,
    'insert into sluice.backfill select 1, max(id) from sluice.requests',
    `insert into sluice.target_usage
      select 86400, u.start, case when c.team is null then u.team else '' end, coalesce(c.user_id, k.user_id, ''),
        u.model, 'unknown', 'unknown',
        ${SUMS.map((sum) => `sum(u.${sum})`).join(', ')}, 0, 0, sum(u.estimated_requests), sum(u.unpriced_requests)
      from sluice.usage as u left join sluice.keys as k on k.id = u.key_id and k.user_id is not null
        left join sluice.converted_teams as c on c.team = u.team
      where u.span = 86400 group by 2, 3, 4, 5`,
    spend("'organization:all'", 'usage'),
    spend("'tag:' || tag", 'tag_usage'),
  ];
}
