import type { ComponentProps, ReactNode } from 'react';
import { DialogButton } from '../components/buttons';
import { ConfirmDialog } from '../components/confirm-dialog';

interface Props extends Pick<ComponentProps<typeof ConfirmDialog>, 'run' | 'leaveTo' | 'children'> {
  readonly verb?: string;
  readonly noun: string;
  readonly name: string;
}

export function DeleteButton({ verb = 'Delete', noun, name, ...dialog }: Props): ReactNode {
  return (
    <DialogButton label={verb} danger>
      {(close) => (
        <ConfirmDialog title={`${verb} ${name}`} submitLabel={`${verb} ${noun}`} onClose={close} {...dialog} />
      )}
    </DialogButton>
  );
}
