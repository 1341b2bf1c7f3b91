import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { NamesField } from '../input/names-field';
import { TextField } from '../input/text-field';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';

export function ProviderBudgetForm({
  existing,
  onClose,
}: {
  readonly existing?: Schemas['ProviderBudgetView'];
  readonly onClose: () => void;
}): ReactNode {
  const known = [...new Set(useModels().data?.flatMap(({ targets }) => targets.map(({ provider }) => provider)))];
  const { draft, set, changes } = usePolicyDraft(
    existing,
    { name: '', providers: existing?.providers ?? [] },
    ({ providers }) => ({
      providers: providers.length === 0 ? null : providers,
    }),
  );
  const save = async (if_version: number | undefined): Promise<void> => {
    if (existing)
      await api.PATCH('/admin/v1/provider-budgets/{name}', {
        params: { path: { name: existing.name } },
        body: { ...changes(), if_version },
      });
    else await api.POST('/admin/v1/provider-budgets', { body: { ...changes(), name: draft.name.trim() } });
  };
  return (
    <PolicyDialog name={existing?.name} noun="provider budget" existing={existing} save={save} onClose={onClose}>
      {!existing && (
        <TextField
          label="Name"
          data-autofocus
          required
          maxLength={64}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
      )}
      <NamesField
        label="Providers"
        description="The providers that share the budget. With none, it is for the provider that has its name."
        known={known}
        value={draft.providers}
        onChange={(providers) => set({ providers })}
      />
      <PolicyFields kind="provider" draft={draft} set={set} />
    </PolicyDialog>
  );
}
