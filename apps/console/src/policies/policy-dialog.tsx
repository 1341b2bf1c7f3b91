import { useRef, useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { hasCode } from '../api/client';
import { refresh, reloadAccounts } from '../api/query-client';
import { useAction } from '../api/use-action';
import { Conflict } from '../components/conflict';
import { FormDialog } from '../components/dialog';
import { editableFields } from './account-fields';

interface Props {
  /** The name of the account that is edited, or undefined if one is created. */
  readonly name: string | undefined;
  readonly noun: string;
  /** The account that is edited, as the page's query has it now. */
  readonly existing: { readonly version: number | null } | undefined;
  /** Saves the account, if it still has this version. If it returns a path, that page is opened. */
  readonly save: (ifVersion: number | undefined) => Promise<string | void>;
  /** True if `save` puts another dialog in this one's place, so that `onClose` must not be called. */
  readonly staysOpen?: boolean;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** The dialog in which an account is created or edited. */
export function PolicyDialog({ name, noun, existing, save, staysOpen, onClose, children }: Props): ReactNode {
  const navigate = useNavigate();
  const [opened] = useState(existing);
  const version = useRef(opened?.version ?? undefined);
  // A customer that had no record when the form opened may have one by now.
  const isConflict = (error: unknown): boolean =>
    opened !== undefined && hasCode(error, 'version_conflict', 'customer_exists');
  const submit = async (): Promise<void> => {
    const path = await save(version.current).catch(async (error: unknown) => {
      if (isConflict(error)) await reloadAccounts();
      throw error;
    });
    if (opened !== undefined) await reloadAccounts();
    // A URL with `dialog` in it is replaced in the history, so that going back does not open the dialog again.
    if (path) await navigate(path, { replace: new URLSearchParams(location.search).has('dialog') });
    else if (!staysOpen) onClose();
    refresh();
  };
  const action = useAction(submit, { once: true });
  const hasConflict = isConflict(action.error);
  return (
    <FormDialog
      title={name === undefined ? `New ${noun}` : `Edit ${name}`}
      size={560}
      submitLabel={name === undefined ? `Create ${noun}` : 'Save'}
      action={hasConflict ? { ...action, error: null } : action}
      onClose={onClose}
    >
      {children}
      {hasConflict && opened && existing && (
        <Conflict
          noun={noun}
          before={editableFields(opened)}
          after={editableFields(existing)}
          onSave={() => ((version.current = existing.version ?? undefined), action.mutate())}
        >
          A budget counts as one field, as does each list.
        </Conflict>
      )}
    </FormDialog>
  );
}
