import type { DatabaseKind } from '../drivers/driver';

/** Part of migration 5: logins from a terminal, and what SCIM stores. */
export function addSelfService(kind: DatabaseKind, name: string): string[] {
  const clustered = kind === 'sqlite' ? 'without rowid' : '';
  const times = 'created_at bigint not null, updated_at bigint not null';
  return [
    'create index deleted_users_by_email on sluice.users (email) where deleted_at is not null',
    `create table sluice.logins (id ${name} primary key, user_id ${name} not null, team ${name}, name text,
      approval text, secret_hash text, salt text not null, created_at bigint not null, expires_at bigint not null,
      ended_at bigint)`,
    'create index logins_by_user on sluice.logins (user_id, created_at)',
    'create index logins_by_expiry on sluice.logins (expires_at)',
    `create table sluice.scim_users (id ${name} primary key, name_key ${name} not null unique, external_id ${name},
      attributes text not null, ${times})`,
    'create index scim_users_by_external_id on sluice.scim_users (external_id)',
    `create table sluice.scim_groups (id ${name} primary key, name text not null, name_key ${name} not null,
      external_id ${name}, ${times})`,
    'create index scim_groups_by_name on sluice.scim_groups (name_key)',
    'create index scim_groups_by_external_id on sluice.scim_groups (external_id)',
    `create table sluice.scim_members (group_id ${name} not null, user_id ${name} not null,
      primary key (group_id, user_id)) ${clustered}`,
    'create index scim_members_by_user on sluice.scim_members (user_id)',
  ];
}
