import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { refresh } from '../api/query-client';
import { FormDialog } from '../components/dialog';

interface Props {
  /** The name of the account that is edited, or undefined if one is created. */
  readonly name: string | undefined;
  readonly noun: string;
  /** Saves the account. If it returns a path, that page is opened. */
  readonly save: () => Promise<string | void>;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** The dialog in which an account is created or edited. */
export function PolicyDialog({ name, noun, save, onClose, children }: Props): ReactNode {
  const navigate = useNavigate();
  const action = useMutation({
    mutationFn: save,
    // A list's address that opens this dialog is replaced, so that going back does not open the dialog again.
    onSuccess: async (path) => (
      await (path ? navigate(path, { replace: new URLSearchParams(location.search).has('dialog') }) : onClose()),
      refresh()
    ),
  });
  return (
    <FormDialog
      title={name === undefined ? `New ${noun}` : `Edit ${name}`}
      size={560}
      submitLabel={name === undefined ? `Create ${noun}` : 'Save'}
      action={action}
      onClose={onClose}
    >
      {children}
    </FormDialog>
  );
}
