import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { AccountPage } from '../policies/account-page';
import { DefaultsPanel } from '../policies/defaults-panel';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { PolicyPanel } from '../policies/policy-panel';
import { DialogButton } from '../components/buttons';
import { MemberKeysPanel } from './member-keys-panel';
import { ProviderBudgetsPanel } from './provider-budgets-panel';
import { TagsPanel } from './tags-panel';

export function OrganizationPage(): ReactNode {
  const query = useQuery({ queryKey: ['organization'], queryFn: () => dataOf(api.GET('/admin/v1/organization')) });
  return (
    <AccountPage
      title="Organization"
      query={query}
      hasStatus={false}
      buttons={(organization) => (
        <DialogButton label="Edit">
          {(close) => <OrganizationForm existing={organization} onClose={close} />}
        </DialogButton>
      )}
    >
      {(organization) => (
        <>
          <div className="grid pair">
            <PolicyPanel
              kind="organization"
              account={organization}
              note="These cover every request, including those of the master key."
            />
            <Stack gap="md">
              <DefaultsPanel account={organization} subjects={['user', 'customer']} save={saveOrganization} />
              <MemberKeysPanel organization={organization} />
            </Stack>
          </div>
          <ProviderBudgetsPanel />
          <TagsPanel />
        </>
      )}
    </AccountPage>
  );
}

async function saveOrganization(body: Schemas['OrganizationChange']): Promise<void> {
  await api.PATCH('/admin/v1/organization', { body });
}

function OrganizationForm({
  existing,
  onClose,
}: {
  readonly existing: Schemas['OrganizationView'];
  readonly onClose: () => void;
}): ReactNode {
  const { draft, set, changes } = usePolicyDraft(existing, {}, () => ({}));
  return (
    <PolicyDialog
      name="the organization"
      noun="organization"
      existing={existing}
      save={async (if_version) => saveOrganization({ ...changes(), if_version })}
      onClose={onClose}
    >
      <PolicyFields kind="organization" draft={draft} set={set} />
      <p className="dim small">Under a budget, every call to a model with no price and every raw call is refused.</p>
    </PolicyDialog>
  );
}
