import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { TextField } from '../input/text-field';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';

export function TagForm({
  existing,
  onClose,
}: {
  readonly existing?: Schemas['TagView'];
  readonly onClose: () => void;
}): ReactNode {
  const { draft, set, changes } = usePolicyDraft(existing, { name: '' }, () => ({}));
  const save = async (if_version: number | undefined): Promise<void> => {
    if (existing)
      await api.PATCH('/admin/v1/tags/{name}', {
        params: { path: { name: existing.name } },
        body: { ...changes(), if_version },
      });
    else await api.POST('/admin/v1/tags', { body: { ...changes(), name: draft.name.trim() } });
  };
  return (
    <PolicyDialog name={existing?.name} noun="tag" existing={existing} save={save} onClose={onClose}>
      {!existing && (
        <TextField
          label="Name"
          description="Exactly as requests carry it."
          data-autofocus
          required
          maxLength={64}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
      )}
      <PolicyFields kind="tag" draft={draft} set={set} />
    </PolicyDialog>
  );
}
