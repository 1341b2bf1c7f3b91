import type { ReactNode } from 'react';
import { api, hasCode, type Schemas } from '../api/client';
import { FieldError } from '../input/field-error';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { UserField } from '../users/user-field';
import { findUserId, userName } from '../users/user-names';

interface Props {
  readonly team: string;
  /** The membership to edit, or undefined to add a user to the team. */
  readonly existing?: Schemas['MemberView'];
  readonly onClose: () => void;
}

export function MemberForm({ team, existing, onClose }: Props): ReactNode {
  const { draft, set, changes } = usePolicyDraft(existing, { user: existing?.user ?? '' }, () => ({}));
  const save = async (if_version = 0): Promise<void> => {
    const user = await findUserId(draft.user);
    if (user === undefined) throw new FieldError('User', 'give the address of the user to add.');
    const params = { path: { name: team, user } };
    try {
      await api.PUT('/admin/v1/teams/{name}/members/{user}', { params, body: { ...changes(), if_version } });
    } catch (error) {
      if (existing !== undefined || !hasCode(error, 'version_conflict')) throw error;
      throw new FieldError('User', `${draft.user} is a member of this team already.`);
    }
  };
  return (
    <PolicyDialog
      name={existing && `${userName({ ...existing, id: existing.user })} in ${team}`}
      noun="member"
      existing={existing}
      save={save}
      onClose={onClose}
    >
      {existing === undefined && (
        <UserField
          label="User"
          description="The address or the name of an existing user."
          data-autofocus
          required
          value={draft.user}
          onChange={(user) => set({ user })}
        />
      )}
      <PolicyFields kind="member" draft={draft} set={set} allModelsLabel="All models that the team may use" />
    </PolicyDialog>
  );
}
