import type { ReactNode } from 'react';
import { KeyFilter } from '../keys/key-field';
import { UserFilter } from '../users/user-field';
import { findUserId } from '../users/user-names';
import { TextFilter, type TeamFilter } from './controls';
import { ReportTeamFilter } from './report-team-filter';
import type { SetUrlState, UrlState } from './use-url-state';

/** The filters that the list of requests and the usage report share. */
export const LEDGER_FILTERS = [
  'team',
  'user',
  'key_id',
  'end_user',
  'model',
  'provider',
  'target_model',
  'tag',
] as const;

export type LedgerFilter = (typeof LEDGER_FILTERS)[number];

export function LedgerFilters({
  url,
  set,
  model,
}: {
  readonly url: UrlState<LedgerFilter>;
  readonly set: SetUrlState<LedgerFilter>;
  /** Replaces the filter by a model's exact name. */
  readonly model?: ReactNode;
}): ReactNode {
  const bind = (name: LedgerFilter): Parameters<typeof TeamFilter>[0] => ({
    value: url[name],
    onChange: (value) => set({ [name]: value }),
  });
  return (
    <>
      <ReportTeamFilter {...bind('team')} />
      <UserFilter {...bind('user')} />
      <KeyFilter {...bind('key_id')} />
      <TextFilter label="Customer" {...bind('end_user')} />
      {model ?? <TextFilter label="Requested model" {...bind('model')} />}
      <TextFilter label="Provider" {...bind('provider')} />
      <TextFilter label="Served model" {...bind('target_model')} />
      <TextFilter label="Tag" {...bind('tag')} />
    </>
  );
}

/** Replaces the address or name in a filter's `user` with the id that the API expects. */
export async function withUserId<T extends { readonly user?: string }>(filter: T): Promise<T> {
  return { ...filter, user: await findUserId(filter.user) };
}
