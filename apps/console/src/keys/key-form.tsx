import { Checkbox, SimpleGrid } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf, hasCode, type Schemas } from '../api/client';
import { useTeamNames } from '../api/lists';
import { plural } from '../format/numbers';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { SelectField } from '../input/choice-fields';
import { DayField } from '../input/day-field';
import { UNREADABLE_DAY, checkDay, dayProblem } from '../input/read-day';
import { TextField } from '../input/text-field';
import { UserField } from '../users/user-field';
import { findUserId } from '../users/user-names';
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

/** A change to any other field cannot stop a key from working, and so needs no confirmation. */
const DECISIVE_FIELDS = ['team', 'user', 'role', 'expires_at', 'models', 'tools'];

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
  // This is true if the person wants the key although it cannot work, and undefined until the gateway has said that.
  const [isInsisted, setInsisted] = useState<boolean>();
  const update = async (id: string, if_version: number | undefined): Promise<void> => {
    const body = changes();
    if (body.user !== undefined) body.user = (await findUserId(draft.user)) ?? null;
    const if_usable = (!isInsisted && DECISIVE_FIELDS.some((name) => name in body)) || undefined;
    await api.PATCH('/admin/v1/keys/{id}', { params: { path: { id } }, body: { ...body, if_version, if_usable } });
  };
  const create = async (): Promise<void> => {
    const body = {
      ...changes(),
      name: draft.name.trim(),
      team: draft.team || null,
      user: await findUserId(draft.user),
    };
    onCreated?.(await dataOf(api.POST('/admin/v1/keys', { body: { ...body, if_usable: !isInsisted } })));
  };
  const save = async (if_version: number | undefined): Promise<void> => {
    checkDay('Expires', draft.expires);
    try {
      await (existing ? update(existing.id, if_version) : create());
    } catch (error) {
      if (hasCode(error, 'key_unusable')) setInsisted(false);
      throw error;
    }
  };
  const mayHaveNoTeam = member ? member.team_optional : me.team === null;
  // A member cannot move a key to another team.
  const owners =
    member && existing ? [draft.team] : [...new Set([...(mayHaveNoTeam ? [''] : []), ...teams, draft.team])];
  return (
    <PolicyDialog
      name={existing?.name}
      noun="key"
      existing={existing}
      save={save}
      staysOpen={existing === undefined}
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
        <SelectField
          label="Team"
          data={owners.map((value) => ({ value, label: value || 'No team' }))}
          value={draft.team}
          onChange={(name) => set({ team: name })}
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
          <SelectField
            label="Role in the admin API"
            data={ROLES}
            value={draft.role}
            onChange={(role) => set({ role })}
          />
        )}
      </SimpleGrid>
      <PolicyFields
        kind="key"
        draft={draft}
        set={set}
        allModelsLabel={draft.team ? 'All models that its team may use' : undefined}
      />
      {isInsisted !== undefined && (
        <Checkbox
          label={`${existing ? 'Save' : 'Create'} it even if it cannot work`}
          checked={isInsisted}
          onChange={() => setInsisted(!isInsisted)}
        />
      )}
    </PolicyDialog>
  );
}
