import type { DatabaseKind } from '../drivers/driver';
import type { Session } from '../session';
import { addChargeback } from './chargeback';
import { addExports } from './exports';
import { addFailures } from './failures';
import { addHistory } from './history';
import { convertLitellmUsers, finishLitellmUsers } from './litellm-users';
import { addMcpConnections } from './mcp-connections';
import { addMcpState } from './mcp-state';
import { addPeople } from './people';
import { addSelfService } from './self-service';
import { addStoredCatalog } from './stored-catalog';
import { assignTeamIds, hexTime } from './team-ids';

/** A statement, or code for what SQL cannot do on both databases. */
export type Step = string | ((session: Session) => Promise<void>);

export interface Migration {
  /**
   * The oldest schema version whose code can still run after this migration. Keep it no later than the last release's
   * version, so that a rollout can overlap and be undone: add in one release, and remove in a later one.
   */
  readonly needs: number;
  statements(kind: DatabaseKind): Step[];
}

/** A migration's version is its position in this list, from 1. A released migration is never edited. */
export const MIGRATIONS: readonly Migration[] = [
  { needs: 1, statements: first },
  { needs: 1, statements: second },
  { needs: 1, statements: third },
  { needs: 1, statements: fourth },
  { needs: 1, statements: fifth },
  { needs: 1, statements: (kind) => addHistory(nameType(kind)) },
  {
    needs: 1,
    statements: (kind) => [
      ...addStoredCatalog(nameType(kind)),
      ...addExports(nameType(kind)),
      ...addMcpState(nameType(kind)),
      ...addMcpConnections(nameType(kind)),
      ...addFailures(nameType(kind)),
    ],
  },
];

/** Times are epoch milliseconds, and money is billionths of a dollar. */
function first(kind: DatabaseKind): string[] {
  const name = nameType(kind);
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  const sums = `requests bigint not null, errors bigint not null,
    input_tokens bigint not null, cache_read_tokens bigint not null, cache_write_tokens bigint not null,
    output_tokens bigint not null, reasoning_tokens bigint not null, cost bigint not null,
    estimated_requests bigint not null, unpriced_requests bigint not null`;
  const dimensions = `span integer not null, start bigint not null,
    team ${name} not null, key_id ${name} not null, model ${name} not null`;
  return [
    'create table sluice.migrations (version integer primary key, needs integer not null, applied_at bigint not null)',

    'create table sluice.revision (id integer primary key, value bigint not null)',
    'insert into sluice.revision values (1, 0)',
    `create table sluice.teams (name ${name} primary key, settings text not null,
      created_at bigint not null, deleted_at bigint, revision bigint not null)`,
    'create index teams_by_revision on sluice.teams (revision)',
    `create table sluice.keys (id ${name} primary key, team ${name}, settings text not null,
      hash ${name} not null unique, hint text not null, previous_hash ${name}, previous_until bigint,
      created_at bigint not null, revoked_at bigint, revision bigint not null)`,
    'create index keys_by_previous_hash on sluice.keys (previous_hash) where previous_hash is not null',
    'create index keys_by_revision on sluice.keys (revision)',
    'create index keys_by_team on sluice.keys (team, id)',
    `create table sluice.audit (id bigint primary key, time bigint not null, actor text not null,
      action text not null, target ${name} not null, team ${name}, changes text not null)`,
    'create index audit_by_target on sluice.audit (target, id)',
    'create index audit_by_team on sluice.audit (team, id)',

    `create table sluice.requests (id ${name} primary key, time bigint not null,
      key_id ${name} not null, team ${name}, end_user text, tags text, client_request_id text,
      endpoint text not null, model ${name} not null, model_pattern ${name}, stream smallint not null,
      status integer not null, outcome text not null, error_code text, error text,
      duration_ms double precision not null, first_token_ms double precision, overhead_ms double precision,
      input_tokens bigint, cache_read_tokens bigint, cache_write_tokens bigint,
      output_tokens bigint, reasoning_tokens bigint, estimated smallint not null,
      cost bigint, unpriced smallint not null, price_version text, attempts text not null) ${clustered}`,
    'create index requests_by_key on sluice.requests (key_id, id)',
    'create index requests_by_team on sluice.requests (team, id) where team is not null',
    `create table sluice.usage (${dimensions}, ${sums},
      primary key (span, start, team, key_id, model)) ${clustered}`,
    'create index usage_by_key on sluice.usage (key_id, span, start)',
    `create table sluice.tag_usage (${dimensions}, tag ${name} not null, ${sums},
      primary key (span, start, team, key_id, model, tag)) ${clustered}`,
    `create table sluice.spend (holder ${name} not null, day bigint not null, cost bigint not null,
      primary key (holder, day)) ${clustered}`,

    `create table sluice.alerts (id ${name} primary key, time bigint not null)`,
    `create table sluice.deliveries (id ${name} primary key, kind text not null, body text not null,
      created_at bigint not null, due_at bigint not null, tries integer not null)`,
    'create index deliveries_by_due on sluice.deliveries (kind, due_at)',
  ];
}

/** The cache, objects that providers keep, and logged content. */
function second(kind: DatabaseKind): string[] {
  const name = nameType(kind);
  return [
    'alter table sluice.requests add column cache text',
    'alter table sluice.requests add column saved bigint',
    'alter table sluice.requests add column details text',
    ...['usage', 'tag_usage'].flatMap((table) =>
      ['cache_hits', 'saved'].map((sum) => `alter table sluice.${table} add column ${sum} bigint not null default 0`),
    ),
    `create table sluice.cache_purges (scope ${name} primary key, generation bigint not null)`,
    `create table sluice.objects (id ${name} not null, tenant ${name} not null, kind text not null,
      provider text not null, key_id ${name} not null, team ${name}, model text not null, request_id ${name} not null,
      facts text, snapshot text, deleted_at bigint, held bigint, due_at bigint, bill_id text, primary key (id, tenant))`,
    "create index objects_by_tenant on sluice.objects (tenant, kind, request_id, id) where kind <> 'response'",
    "create index objects_by_age on sluice.objects (request_id) where kind = 'response'",
    'create index objects_by_due on sluice.objects (due_at) where due_at is not null',
    `create table sluice.contents (id ${name} primary key, team ${name} not null,
      prompt text, answer text, prompt_cut smallint not null, answer_cut smallint not null)`,
  ];
}

/** The console's sessions. */
function third(kind: DatabaseKind): string[] {
  const name = nameType(kind);
  return [
    `create table sluice.sign_ins (hash ${name} primary key, proof text not null, method text not null,
      person ${name} not null, name text not null, member_of text not null, role text not null, team ${name},
      created_at bigint not null, expires_at bigint not null)`,
    'create index sign_ins_by_expiry on sluice.sign_ins (expires_at)',
    'create index sign_ins_by_person on sluice.sign_ins (person, created_at)',
  ];
}

/** Team ids, latency histograms, daily limits, replicas' backlogs, admins' limits on keys, and several old secrets. */
function fourth(kind: DatabaseKind): string[] {
  const name = nameType(kind);
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  // Running replicas lock these first. Taking them in the same order keeps this from deadlocking with their writes.
  const locks = [
    'lock table sluice.revision in exclusive mode',
    'lock table sluice.requests, sluice.objects, sluice.usage, sluice.tag_usage',
  ];
  return [
    ...(kind === 'postgres' ? locks : []),
    `create table sluice.team_ids (name ${name} not null, number integer not null, id ${name} not null unique,
      source text not null, created_at bigint not null, primary key (name, number))`,
    `alter table sluice.teams add column id ${name}`,
    ...assignTeamIds(kind, name),

    `create table sluice.latency (span integer not null, start bigint not null, key_id ${name} not null,
      team ${name} not null, model ${name} not null, tag ${name} not null, ms bigint not null,
      durations bigint not null, first_tokens bigint not null,
      primary key (span, start, key_id, team, model, tag, ms)) ${clustered}`,
    'alter table sluice.usage add column histogram_requests bigint not null default 0',
    'alter table sluice.tag_usage add column histogram_requests bigint not null default 0',
    `create table sluice.served_models (model ${name} primary key) ${clustered}`,
    'insert into sluice.served_models select distinct model from sluice.usage where span = 86400 and input_tokens > 0',

    'alter table sluice.usage add column exempt_requests bigint not null default 0',
    'alter table sluice.usage add column exempt_tokens bigint not null default 0',
    // Daily limits look back one day, so sums more than 25 hours before the latest are left as they are.
    `update sluice.usage as t set exempt_requests = own.requests, exempt_tokens = own.tokens from (
      select time - time % 3600000 as start, coalesce(team, '') as team, key_id,
        case when input_tokens is null then coalesce(model_pattern, model) else model end as model, count(*) as requests,
        sum(case when endpoint = 'job' then 0 else coalesce(input_tokens, 0) + coalesce(output_tokens, 0) end) as tokens
      from sluice.requests where id >= (select substr(${hexTime(kind, 'max(start) - 90000000')}, 1, 8)
          from sluice.usage where span = 3600)
        and details like '%"parent_id":"%' group by 1, 2, 3, 4) as own
      where t.span = 3600 and t.start = own.start and t.team = own.team and t.key_id = own.key_id and t.model = own.model`,
    'alter table sluice.objects add column held_tokens bigint',
    'alter table sluice.objects add column missing_since bigint',

    `create table sluice.replicas (id ${name} primary key, seen_at bigint not null, stored_until bigint not null)`,
    `create table sluice.key_secrets (hash ${name} primary key, key_id ${name} not null)`,
    `alter table sluice.requests add column report_model ${name}`,
    'alter table sluice.keys add column admin_limits text',
    'alter table sluice.keys add column older_secrets text',
  ];
}

/** People, customers and company budgets. */
function fifth(kind: DatabaseKind): Step[] {
  const name = nameType(kind);
  const locks = [
    'lock table sluice.revision in exclusive mode',
    'lock table sluice.requests, sluice.objects, sluice.usage, sluice.tag_usage, sluice.spend',
  ];
  return [
    // Running replicas lock these first. Taking them in the same order keeps this from deadlocking with their writes.
    ...(kind === 'postgres' ? locks : []),
    ...addPeople(kind, name),
    ...addSelfService(kind, name),
    ...convertLitellmUsers(kind, name),
    ...addChargeback(kind, name),
    finishLitellmUsers,
  ];
}

/** Returns the column type for names and ids. With it both databases sort alike, and no index depends on a server's locale. */
function nameType(kind: DatabaseKind): string {
  return kind === 'postgres' ? 'text collate "C"' : 'text';
}
