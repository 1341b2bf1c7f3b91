import { toPolicy, withDefaults, type AccountDefaults, type AccountFields, type SettingsOf } from '@sluice/config';
import { SHARED_SCOPE, createAccount, customerId, type Account } from '@sluice/core';

/** The settings that an admin has stored for one end user, in one team or in all. */
export interface CustomerRow {
  /** The `customerCode` of `end_user`. */
  readonly code: string;
  /** The team's id, or the empty string if the record applies in every team. */
  readonly team: string;
  readonly end_user: string;
  /** JSON. Read it with `customerSettings`. */
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
  readonly revision: number;
}

export type CustomerSettings = SettingsOf<AccountFields> & {
  readonly name?: string;
  /** True if all teams draw on one budget and one set of limits. Only a record for every team can be shared. */
  readonly shared?: boolean;
};

export function customerSettings({ settings }: Pick<CustomerRow, 'settings'>): CustomerSettings {
  return JSON.parse(settings) as CustomerSettings;
}

/** An end user as one request sees it. */
export interface CustomerContext {
  readonly endUser: string;
  readonly code: string;
  /** The request's `customerScope`. */
  readonly scope: string;
  readonly teamId: string | undefined;
  readonly teamDefaults: AccountDefaults | undefined;
  readonly organizationDefaults: AccountDefaults | undefined;
}

/**
 * Returns the accounts that apply to an end user, given its stored records. Each field comes from the first that has it
 * of the team's record, the record for every team, the team's defaults and the organization's. Either record can block.
 */
export function customerAccounts(context: CustomerContext, rows: readonly CustomerRow[]): Account[] {
  const { endUser, code, scope, teamId, teamDefaults, organizationDefaults } = context;
  const [own, common] = [teamId, ''].map((team) => {
    const row = rows.find((candidate) => candidate.team === team && candidate.deleted_at === null);
    return row && customerSettings(row);
  });
  const account = (where: string, settings: CustomerSettings): Account =>
    createAccount('customer', customerId(code, where), endUser, toPolicy(settings));
  if (common?.shared)
    return [...(own ? [account(scope, own)] : []), account(SHARED_SCOPE, withDefaults(common, organizationDefaults))];
  if ((own ?? common ?? teamDefaults ?? organizationDefaults) === undefined) return [];
  const stored = { ...common, ...own, blocked: own?.blocked === true || common?.blocked === true };
  const settings = withDefaults(stored, teamDefaults, organizationDefaults);
  // Clients can make up any number of end users, so only one that an admin has stored raises alerts.
  const isSilent = (own ?? common) === undefined && settings.budget !== undefined;
  return [account(scope, isSilent ? { ...settings, budget: { ...settings.budget, alerts: [] } } : settings)];
}
