import type { Caller } from '@sluice/auth';
import { invalidRequest, parseMoment } from '@sluice/core';
import { teamFor } from '../input/who';
import type { LedgerQuery } from './usage.dto';

export type LedgerFilter = Pick<LedgerQuery, 'team' | 'key_id' | 'model' | 'tag'> &
  Record<'from' | 'to', number | undefined>;

export function ledgerFilter(caller: Caller, query: Omit<LedgerQuery, 'limit' | 'cursor'>): LedgerFilter {
  const [from, to] = [query.from, query.to].map((text) => (text === undefined ? undefined : parseMoment(text)));
  if ((from ?? 0) >= (to ?? Infinity))
    throw invalidRequest(
      'invalid_value',
      '"to" must be after "from". It is not included, so one day ends with the next date.',
      'to',
    );
  return { from, to, team: teamFor(caller, query.team), key_id: query.key_id, model: query.model, tag: query.tag };
}
