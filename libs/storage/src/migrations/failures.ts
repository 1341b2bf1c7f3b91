/** Part of migration 7: the counts of refusals and failed attempts, and the providers' messages that count as content. */
export function addFailures(name: string): string[] {
  return [
    `create table sluice.failures (span integer not null, start bigint not null, team ${name} not null,
      user_id ${name} not null, provider ${name} not null, target ${name} not null, outcome ${name} not null,
      status integer not null, failures bigint not null, last_at bigint not null, last_model text not null,
      primary key (span, start, team, user_id, provider, target, outcome, status))`,
    'alter table sluice.contents add column provider_messages text',
  ];
}
