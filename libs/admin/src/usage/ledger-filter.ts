import { resolveTeamId, type TeamNames } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { forbidden, invalidRequest, parseMoment } from '@sluice/core';
import type { LedgerQuery } from './usage.dto';

export type LedgerFilter = Omit<LedgerQuery, 'limit' | 'cursor' | 'from' | 'to'> &
  Record<'from' | 'to', number | undefined>;

/** Converts a query to a ledger filter, replacing the team's name with its id, and confining it to the principal. */
export async function ledgerFilter(
  principal: Principal,
  query: Omit<LedgerQuery, 'limit' | 'cursor'>,
  teams: TeamNames,
): Promise<LedgerFilter> {
  const [from, to] = parseRange(query);
  const team = await resolveTeamId(principal, query.team, teams);
  const { key_id, model, tag, end_user, provider, target_model } = query;
  return {
    from,
    to,
    team,
    key_id,
    model,
    tag,
    user: resolveUser(principal, query.user),
    end_user,
    provider,
    target_model,
  };
}

/** Returns a range's start and end in epoch milliseconds, or throws a 400 if it is empty. */
export function parseRange(range: Pick<LedgerQuery, 'from' | 'to'>): (number | undefined)[] {
  const [from, to] = [range.from, range.to].map((text) => (text === undefined ? undefined : parseMoment(text)));
  if ((from ?? 0) < (to ?? Infinity)) return [from, to];
  const message = '"to" must be after "from". It is not included, so one day ends with the next date.';
  throw invalidRequest('invalid_value', message, 'to');
}

/** Returns the id of the user to report on. A member gets its own, or a 403 if it asks for another. */
function resolveUser({ confinedToUser }: Principal, requested: string | undefined): string | undefined {
  if (requested?.includes('@')) {
    // An address would match nothing, and the report would wrongly show that the user spent nothing.
    const message = `"user" must be a user's id, and not an email address. GET /admin/v1/users?search=ADDRESS finds the id.`;
    throw invalidRequest('invalid_value', message, 'user');
  }
  if (confinedToUser === undefined) return requested;
  if (confinedToUser !== '' && (requested ?? confinedToUser) === confinedToUser) return confinedToUser;
  throw forbidden('other_user', 'A member can see only their own usage.', 'user');
}
