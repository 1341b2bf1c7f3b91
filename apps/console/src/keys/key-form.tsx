import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useTeams } from '../api/lists';
import { refresh } from '../api/query-client';
import { changed, toDraft, toInput } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { DayField } from '../input/day-field';
import { UNREADABLE_DAY, dayProblem } from '../input/read-day';
import { FormDialog } from '../components/dialog';
import { ROLE_NAMES, useMe } from '../sign-in/me';

interface Props {
  /** The key to edit, or undefined to create one. */
  readonly existing?: Schemas['KeyView'];
  readonly team?: string;
  readonly onCreated?: (key: Schemas['KeyWithSecret']) => void;
  readonly onClose: () => void;
}

const ROLES = [{ value: '', label: 'None' }, ...Object.entries(ROLE_NAMES).map(([value, label]) => ({ value, label }))];

export function KeyForm({ existing, team, onCreated, onClose }: Props): ReactNode {
  const me = useMe();
  const teams = useTeams().data?.map(({ name }) => name) ?? [];
  const [initial] = useState({
    ...toDraft(existing),
    name: existing?.name ?? '',
    team: (existing ? existing.team : (me.team ?? team)) ?? '',
    role: existing?.role ?? '',
    expires: existing?.expires_at?.slice(0, 10) ?? '',
  });
  const [draft, set] = useSetState(initial);
  const toBody = (from: typeof draft): Schemas['NewKey'] => ({
    ...toInput(from),
    name: from.name.trim(),
    team: from.team || null,
    role: (from.role || null) as Schemas['NewKey']['role'],
    expires_at: from.expires || null,
  });
  const save = useMutation({
    mutationFn: async () => {
      const problem = dayProblem('Expires', draft.expires);
      if (problem !== undefined) throw new Error(problem);
      const body = changed(toBody(initial), toBody(draft));
      if (existing === undefined) {
        const { name, team: owner } = toBody(draft);
        return onCreated?.(await dataOf(api.POST('/admin/v1/keys', { body: { ...body, name, team: owner } })));
      }
      await api.PATCH('/admin/v1/keys/{id}', { params: { path: { id: existing.id } }, body });
      onClose();
    },
    onSuccess: refresh,
  });
  const owners = [...new Set([...(me.team === null ? [''] : []), ...teams, draft.team])];
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : 'New key'}
      size={560}
      submitLabel={existing ? 'Save' : 'Create key'}
      action={save}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        data-autofocus
        required
        maxLength={200}
        value={draft.name}
        onChange={({ currentTarget }) => set({ name: currentTarget.value })}
      />
      <SimpleGrid cols={{ base: 2, xs: me.role === 'admin' ? 3 : 2 }} spacing={12}>
        <NativeSelect
          label="Team"
          data={owners.map((value) => ({ value, label: value || 'No team' }))}
          value={draft.team}
          onChange={({ currentTarget }) => set({ team: currentTarget.value })}
        />
        <DayField
          label="Expires (UTC)"
          value={draft.expires}
          error={draft.expires === UNREADABLE_DAY && dayProblem('Expires', draft.expires)}
          onChange={(expires) => set({ expires })}
          // Mantine's focus trap handles Tab in a date field on a timer, which in a busy browser undoes later Tab
          // presses. The browser's own tab order is correct here, since this is neither the first field nor the last.
          onKeyDown={(event) => event.key === 'Tab' && event.stopPropagation()}
        />
        {me.role === 'admin' && (
          <NativeSelect
            label="Role in the admin API"
            data={ROLES}
            value={draft.role}
            onChange={({ currentTarget }) => set({ role: currentTarget.value })}
          />
        )}
      </SimpleGrid>
      <PolicyFields
        draft={draft}
        set={set}
        allModelsLabel={draft.team ? 'All models that its team may use' : 'All models'}
      />
    </FormDialog>
  );
}
