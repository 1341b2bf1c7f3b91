import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useTeamNames } from '../api/lists';
import { FieldError } from '../input/field-error';
import { NamesField } from '../input/names-field';
import { TextField } from '../input/text-field';
import { accountPath } from '../policies/kinds';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { userName } from './user-names';

/** Edits the `existing` user. Without one, the form creates a user and goes to the user's page. */
export function UserForm({
  existing,
  onClose,
}: {
  readonly existing?: Schemas['UserView'];
  readonly onClose: () => void;
}): ReactNode {
  const known = useTeamNames();
  const { draft, set, changes } = usePolicyDraft(
    existing,
    { email: existing?.email ?? '', name: existing?.name ?? '', teams: existing?.teams ?? [] },
    ({ email, name, teams }) => ({ email: email.trim() || null, name: name.trim() || null, teams }),
  );
  const save = async (if_version: number | undefined): Promise<string | void> => {
    const body = changes();
    if (existing === undefined && !body.email && !body.name)
      throw new FieldError('Email', 'give an address, or else a name.', '');
    if (existing === undefined) return accountPath('user', (await dataOf(api.POST('/admin/v1/users', { body }))).id);
    await api.PATCH('/admin/v1/users/{id}', { params: { path: { id: existing.id } }, body: { ...body, if_version } });
  };
  return (
    <PolicyDialog name={existing && userName(existing)} noun="user" existing={existing} save={save} onClose={onClose}>
      <SimpleGrid cols={2} spacing={12}>
        <TextField
          label="Email"
          data-autofocus
          maxLength={320}
          value={draft.email}
          onChange={(email) => set({ email })}
        />
        <TextField label="Name" maxLength={255} value={draft.name} onChange={(name) => set({ name })} />
      </SimpleGrid>
      <NamesField
        label="Teams"
        description="Leaving a team stops the user's keys in that team."
        known={known}
        value={draft.teams}
        onChange={(teams) => set({ teams })}
      />
      <PolicyFields kind="user" draft={draft} set={set} />
    </PolicyDialog>
  );
}
