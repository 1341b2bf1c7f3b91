import { NativeSelect, SimpleGrid } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useTeamNames } from '../api/lists';
import { refresh } from '../api/query-client';
import { plural } from '../format/numbers';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { DayField } from '../input/day-field';
import { UNREADABLE_DAY, dayProblem } from '../input/read-day';
import { TextField } from '../input/text-field';
import { UserField } from '../users/user-field';
import { findUserId } from '../users/user-names';
import { FormDialog } from '../components/dialog';
import { ROLE_NAMES, useMe } from '../sign-in/me';

/** The team and the user that a new key's form starts with. */
export interface KeyOwners {
  readonly team?: string;
  readonly user?: string;
}

interface Props extends KeyOwners {
  /** The key to edit, or undefined to create one. */
  readonly existing?: Schemas['KeyView'];
  readonly onCreated?: (key: Schemas['KeyWithSecret']) => void;
  readonly onClose: () => void;
}

const ROLES = [
  { value: '', label: 'None' },
  ...(['admin', 'team_admin', 'viewer'] as const).map((value) => ({ value, label: ROLE_NAMES[value] })),
];

export function KeyForm({ existing, team, user, onCreated, onClose }: Props): ReactNode {
  const me = useMe();
  const teams = useTeamNames();
  const member = me.role === 'member' ? me.user : null;
  const { draft, set, changes } = usePolicyDraft(
    existing,
    {
      name: existing?.name ?? '',
      team: (existing ? existing.team : (me.team ?? team ?? member?.teams[0])) ?? '',
      user: (existing ? existing.user : user) ?? '',
      role: existing?.role ?? '',
      expires: existing?.expires_at?.slice(0, 10) ?? '',
    },
    (from) => ({
      name: from.name.trim(),
      team: from.team || null,
      user: from.user || null,
      role: (from.role || null) as Schemas['NewKey']['role'],
      expires_at: from.expires || null,
    }),
  );
  const save = useMutation({
    mutationFn: async () => {
      const problem = dayProblem('Expires', draft.expires);
      if (problem !== undefined) throw new Error(problem);
      const body = changes();
      if (existing === undefined) {
        const fields = { name: draft.name.trim(), team: draft.team || null, user: await findUserId(draft.user) };
        return onCreated?.(await dataOf(api.POST('/admin/v1/keys', { body: { ...body, ...fields } })));
      }
      if (body.user !== undefined) body.user = (await findUserId(draft.user)) ?? null;
      await api.PATCH('/admin/v1/keys/{id}', { params: { path: { id: existing.id } }, body });
      onClose();
    },
    onSuccess: refresh,
  });
  const mayHaveNoTeam = member ? member.team_optional : me.team === null;
  // A member cannot move a key to another team.
  const owners =
    member && existing ? [draft.team] : [...new Set([...(mayHaveNoTeam ? [''] : []), ...teams, draft.team])];
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : 'New key'}
      size={560}
      submitLabel={existing ? 'Save' : 'Create key'}
      action={save}
      onClose={onClose}
    >
      {member && (
        <p className="dim">
          You can rename your keys and tighten their limits. Only an admin can loosen a limit once it is saved.
        </p>
      )}
      <SimpleGrid cols={member ? 1 : 2} spacing={12}>
        <TextField
          label="Name"
          data-autofocus
          required
          maxLength={200}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
        {!member && (
          <UserField
            label="User"
            placeholder="No user"
            team={draft.team || undefined}
            readOnly={me.role !== 'admin' && Boolean(existing?.user)}
            value={draft.user}
            onChange={(text) => set({ user: text })}
          />
        )}
      </SimpleGrid>
      <SimpleGrid cols={{ base: 2, xs: me.role === 'admin' ? 3 : 2 }} spacing={12}>
        <NativeSelect
          label="Team"
          data={owners.map((value) => ({ value, label: value || 'No team' }))}
          value={draft.team}
          onChange={({ currentTarget }) => set({ team: currentTarget.value })}
        />
        <DayField
          label="Expires (UTC)"
          description={
            member && !existing && `In ${plural(member.max_key_days, 'day')} at the latest, and if left blank.`
          }
          value={draft.expires}
          error={draft.expires === UNREADABLE_DAY && dayProblem('Expires', draft.expires)}
          onChange={(expires) => set({ expires })}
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
        kind="key"
        draft={draft}
        set={set}
        allModelsLabel={draft.team ? 'All models that its team may use' : undefined}
      />
    </FormDialog>
  );
}
