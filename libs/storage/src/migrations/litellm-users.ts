import type { DatabaseKind } from '../drivers/driver';
import type { Session } from '../session';
import { sql } from '../sql';
import { convertAccounts } from './litellm-users/accounts';
import { forwardLateObjects, forwardLateRequests, mergeRollups, moveLedger } from './litellm-users/ledger';

/**
 * Part of migration 5: turns the teams that stood for LiteLLM's users into users, and adds LiteLLM's reusable budgets.
 * The conversion is code, because PostgreSQL cannot parse settings that contain an escaped NUL.
 */
export function convertLitellmUsers(_kind: DatabaseKind, name: string): (string | typeof convert)[] {
  return [
    `create table sluice.litellm_budgets (id ${name} primary key, settings text not null,
      created_at bigint not null, deleted_at bigint)`,
    `create table sluice.converted_teams (team ${name} primary key, user_id ${name} not null)`,
    `create table sluice.converted_keys (key_id ${name} primary key, user_id ${name} not null, team ${name},
      settings text not null)`,
    'alter table sluice.requests add column outside_user_spend smallint',
    convert,
    'drop table sluice.converted_keys',
  ];
}

async function convert(session: Session): Promise<void> {
  const { teams, keys } = await convertAccounts(session);
  if (teams + keys > 0) await moveLedger(session);
  if (teams > 0 && session.kind === 'postgres') await forwardLateObjects(session);
}

/** The last step of migration 5. It follows `addChargeback`, which finds users in the rollups by their former teams. */
export async function finishLitellmUsers(session: Session): Promise<void> {
  if ((await session.rows(sql`select team from sluice.converted_teams limit 1`)).length > 0)
    await mergeRollups(session);
  if (session.kind === 'postgres') await forwardLateRequests(session);
}
