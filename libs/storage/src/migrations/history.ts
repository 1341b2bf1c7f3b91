/** Migration 6: the history of responses and conversations, for the teams that keep it in the database. */
export function addHistory(name: string): string[] {
  return [
    `create table sluice.history (id ${name} primary key, tenant ${name} not null, content text not null,
      expires_at bigint not null)`,
    'create index history_by_expiry on sluice.history (expires_at)',
  ];
}
