import { Checkbox, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { useTeamNames } from '../api/lists';
import { SelectField } from '../input/choice-fields';
import { TextField } from '../input/text-field';
import { accountPath } from '../policies/kinds';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';

interface Props {
  /** The customer's id. Without one, the form asks for an id and a team, and then goes to that customer's page. */
  readonly id?: string;
  readonly team: string | undefined;
  /** The customer's stored record, if it has one. */
  readonly record?: Schemas['CustomerView'] | null;
  readonly onClose: () => void;
}

/** Changes a customer's record, or creates it if there is none. */
export function saveCustomer(
  id: string,
  team: string | undefined,
  isStored: boolean,
  { if_version, ...body }: Schemas['CustomerChange'],
): Promise<unknown> {
  return isStored
    ? api.PATCH('/admin/v1/customers/{id}', {
        params: { path: { id }, query: { team } },
        body: { ...body, if_version },
      })
    : api.POST('/admin/v1/customers', { body: { ...body, id, team } });
}

export function CustomerForm({ id, team, record, onClose }: Props): ReactNode {
  const teams = useTeamNames();
  const { draft, set, changes } = usePolicyDraft(
    record ?? undefined,
    { id: '', team: team ?? '', name: record?.name ?? '', shared: record?.shared ?? false },
    (from) => ({ name: from.name.trim() || null, shared: from.shared && from.team === '' }),
  );
  const save = async (if_version: number | undefined): Promise<string | void> => {
    await saveCustomer(id ?? draft.id.trim(), draft.team || undefined, Boolean(record), { ...changes(), if_version });
    if (id === undefined) return accountPath('customer', draft.id.trim(), draft.team);
  };
  return (
    <PolicyDialog
      name={id}
      noun="customer"
      existing={id === undefined ? undefined : (record ?? { version: 0 })}
      save={save}
      onClose={onClose}
    >
      {id === undefined && (
        <SimpleGrid cols={2} spacing={12}>
          <TextField
            label="End-user id"
            description="Exactly as requests carry it."
            data-autofocus
            required
            maxLength={256}
            value={draft.id}
            onChange={(text) => set({ id: text })}
          />
          <SelectField
            label="Team"
            data={[...new Set(['', ...teams, draft.team])].map((value) => ({ value, label: value || 'Every team' }))}
            value={draft.team}
            onChange={(name) => set({ team: name })}
          />
        </SimpleGrid>
      )}
      <TextField label="Name" maxLength={255} value={draft.name} onChange={(name) => set({ name })} />
      {draft.team === '' && (
        <Checkbox
          label="All teams share one budget and one set of limits"
          checked={draft.shared}
          onChange={() => set({ shared: !draft.shared })}
        />
      )}
      <PolicyFields kind="customer" draft={draft} set={set} />
    </PolicyDialog>
  );
}
