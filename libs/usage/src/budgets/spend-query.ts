import { accountOf, type NanoUsd } from '@sluice/core';
import { join, sql, type Database } from '@sluice/storage';

const BATCH = 500;

export interface SpendQuestion {
  readonly account: string;
  /** The start of a day. */
  readonly start: number;
}

/** What the database has for each account, from its `start` on. */
export async function spentSince(database: Database, questions: readonly SpendQuestion[]): Promise<NanoUsd[]> {
  const byStart = new Map<number, Map<string, NanoUsd>>();
  for (const start of new Set(questions.map((question) => question.start))) {
    const found = new Map<string, NanoUsd>();
    byStart.set(start, found);
    const accounts = questions.filter((question) => question.start === start).map(({ account }) => account);
    for (let from = 0; from < accounts.length; from += BATCH) {
      const rows = await database.rows<{ holder: string; cost: number }>(sql`
        select holder, sum(cost) as cost from sluice.spend
        where holder in (${join(accounts.slice(from, from + BATCH))}) and day >= ${start} group by holder`);
      for (const { holder, cost } of rows) found.set(holder, cost);
    }
  }
  return questions.map(({ account, start }) => byStart.get(start)?.get(account) ?? 0);
}

/** What is set aside for work that providers have yet to finish, by account. */
export async function heldByAccount(database: Database): Promise<Map<string, NanoUsd>> {
  const rows = await database.rows<{ key_id: string; team: string | null; held: number }>(
    sql`select key_id, team, sum(held) as held from sluice.objects where due_at is not null group by key_id, team`,
  );
  const amounts = new Map<string, NanoUsd>();
  for (const { key_id, team, held } of rows) {
    for (const account of [accountOf('key', key_id), ...(team === null ? [] : [accountOf('team', team)])])
      amounts.set(account, (amounts.get(account) ?? 0) + held);
  }
  return amounts;
}
