import type { DatabaseKind } from '../drivers/driver';
import type { Session } from '../session';
import { convertAccounts } from './litellm-users/accounts';
import { forwardLateWrites, moveLedger } from './litellm-users/ledger';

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
    convert,
    'drop table sluice.converted_keys',
  ];
}

async function convert(session: Session): Promise<void> {
  const { teams, keys } = await convertAccounts(session);
  if (teams + keys > 0) await moveLedger(session);
  if (teams > 0 && session.kind === 'postgres') await forwardLateWrites(session);
}
