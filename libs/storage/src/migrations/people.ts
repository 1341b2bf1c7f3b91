import type { DatabaseKind } from '../drivers/driver';

/** Part of migration 5: users, their memberships of teams, customers, and the organization, tags and provider budgets. */
export function addPeople(kind: DatabaseKind, name: string): string[] {
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  const record = 'settings text not null, created_at bigint not null, deleted_at bigint, revision bigint not null';
  return [
    `create table sluice.users (id ${name} primary key, email ${name}, ${record})`,
    'create unique index users_by_email on sluice.users (email) where deleted_at is null',
    'create index users_by_revision on sluice.users (revision)',
    `create table sluice.user_identities (source ${name} not null, external_id ${name} not null,
      user_id ${name} not null, primary key (source, external_id)) ${clustered}`,
    'create index user_identities_by_user on sluice.user_identities (user_id)',
    `create table sluice.members (user_id ${name} not null, team ${name} not null, settings text not null,
      source text not null, created_at bigint not null, primary key (user_id, team)) ${clustered}`,
    'create index members_by_team on sluice.members (team, user_id)',
    `create table sluice.customers (code ${name} not null, team ${name} not null, end_user text not null, ${record},
      primary key (code, team)) ${clustered}`,
    'create index customers_by_revision on sluice.customers (revision)',
    `create index customers_by_team on sluice.customers (team, code) where team <> ''`,
    `create table sluice.named_accounts (kind ${name} not null, name ${name} not null, ${record},
      primary key (kind, name))`,
    'create index named_accounts_by_revision on sluice.named_accounts (revision)',

    ...['keys', 'requests', 'objects', 'sign_ins'].map(
      (table) => `alter table sluice.${table} add column user_id ${name}`,
    ),
    'create index keys_by_user on sluice.keys (user_id, id) where user_id is not null',
    'create index sign_ins_by_user on sluice.sign_ins (user_id) where user_id is not null',
    'alter table sluice.objects add column holders text',
    'alter table sluice.spend add column correction bigint not null default 0',
  ];
}
