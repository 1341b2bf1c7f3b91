import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { FormDialog } from './dialog';

interface Props {
  readonly title: string;
  readonly submitLabel: string;
  readonly danger?: boolean;
  readonly run: () => Promise<unknown>;
  /** The page to go to afterwards, if the action removes what the current page shows. */
  readonly leaveTo?: string;
  readonly onClose: () => void;
  /** The sentences that say what the action does. */
  readonly children: ReactNode;
}

export function ConfirmDialog({ run, leaveTo, danger = true, children, ...dialog }: Props): ReactNode {
  const navigate = useNavigate();
  const action = useAction(
    async () => {
      await run();
      await (leaveTo === undefined ? dialog.onClose() : navigate(leaveTo));
      refresh();
    },
    { once: true },
  );
  return (
    <FormDialog {...dialog} danger={danger} action={action}>
      <p>{children}</p>
    </FormDialog>
  );
}
