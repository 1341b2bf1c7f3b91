import type { ReactNode } from 'react';
import { DialogButton } from '../components/buttons';
import { ConfirmDialog } from '../components/confirm-dialog';

interface Props {
  readonly noun: string;
  readonly name: string;
  readonly isBlocked: boolean;
  readonly save: (blocked: boolean) => Promise<unknown>;
  /** The sentences that say what a block does. */
  readonly children: string;
}

export function BlockButton({ noun, name, isBlocked, save, children }: Props): ReactNode {
  const verb = isBlocked ? 'Unblock' : 'Block';
  return (
    <DialogButton label={verb}>
      {(close) => (
        <ConfirmDialog
          title={`${verb} ${name}`}
          submitLabel={`${verb} ${noun}`}
          danger={!isBlocked}
          run={() => save(!isBlocked)}
          onClose={close}
        >
          {isBlocked ? `This block will no longer refuse the ${noun}'s requests.` : children}
        </ConfirmDialog>
      )}
    </DialogButton>
  );
}
