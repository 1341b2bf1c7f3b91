import { ORGANIZATION_ID } from '@sluice/core';
import { TAG_NAME, TEAM_NAME, type NamedAccountConfig, type NamedKind } from '../identity/access';
import type { Path, Report } from '../validation/problems';
import type { Raw, RawMap } from '../validation/section';
import { AccountFields, OrganizationSection, ProviderBudgetSection } from './accounts.dto';
import { readPolicy } from './read-accounts';

export interface NamedSections {
  readonly organization: RawMap | undefined;
  readonly tags: RawMap;
  readonly providerBudgets: RawMap;
}

const SECTIONS = { organization: OrganizationSection, tag: AccountFields, provider: ProviderBudgetSection };

/** Reads the sections `organization`, `tags` and `provider_budgets`. The catalog checks the providers' names. */
export function readNamedAccounts(
  { organization, tags, providerBudgets }: NamedSections,
  report: Report,
): NamedAccountConfig[] {
  const read = (kind: NamedKind, name: string, raw: Raw, path: Path): NamedAccountConfig[] => {
    const settings = readPolicy<object>(SECTIONS[kind], { name, raw, path, report }, kind === 'provider');
    return settings === undefined ? [] : [{ kind, name, settings }];
  };
  for (const name of tags.keys())
    if (!TAG_NAME.test(name)) report(['tags', name], 'expected a tag of up to 64 characters, with no comma');
  for (const name of providerBudgets.keys())
    if (!TEAM_NAME.test(name))
      report(['provider_budgets', name], 'expected a name of up to 64 letters, digits, dots or dashes');
  return [
    ...(organization === undefined ? [] : read('organization', ORGANIZATION_ID, organization, ['organization'])),
    ...[...tags].flatMap(([name, raw]) => read('tag', name, raw, ['tags', name])),
    ...[...providerBudgets].flatMap(([name, raw]) => read('provider', name, raw, ['provider_budgets', name])),
  ];
}
