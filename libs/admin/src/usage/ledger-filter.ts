import { resolveTeamId, type TeamNames } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { invalidRequest, parseMoment } from '@sluice/core';
import type { LedgerQuery } from './usage.dto';

export type LedgerFilter = Pick<LedgerQuery, 'team' | 'key_id' | 'model' | 'tag'> &
  Record<'from' | 'to', number | undefined>;

/** Converts a query to a ledger filter, replacing the team's name with its id. */
export async function ledgerFilter(
  principal: Principal,
  query: Omit<LedgerQuery, 'limit' | 'cursor'>,
  teams: TeamNames,
): Promise<LedgerFilter> {
  const [from, to] = [query.from, query.to].map((text) => (text === undefined ? undefined : parseMoment(text)));
  if ((from ?? 0) >= (to ?? Infinity))
    throw invalidRequest(
      'invalid_value',
      '"to" must be after "from". It is not included, so one day ends with the next date.',
      'to',
    );
  const team = await resolveTeamId(principal, query.team, teams);
  return { from, to, team, key_id: query.key_id, model: query.model, tag: query.tag };
}
