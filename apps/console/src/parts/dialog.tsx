import { Button, Group, Modal, Stack } from '@mantine/core';
import { useEffect, useState, type ReactNode } from 'react';
import { Notice } from './marks';

interface Props {
  readonly title: string;
  readonly size?: number;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

let lastOpener: Element | null = null;

/** A dialog that takes another's place inherits its opener. */
function findOpener(): Element | null {
  if (document.querySelector('[role=dialog]') === null) lastOpener = document.activeElement;
  return lastOpener;
}

/** It is open for as long as it is rendered, and then gives the focus back. A stray click loses nothing in it. */
export function Dialog({ title, size = 440, onClose, children }: Props): ReactNode {
  const [opener] = useState(findOpener);
  useEffect(() => () => (opener as HTMLElement | null)?.focus(), [opener]);
  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={false} returnFocus={false}>
      {children}
    </Modal>
  );
}

interface FormProps extends Props {
  readonly verb: string;
  readonly danger?: boolean;
  readonly action: { readonly mutate: () => void; readonly isPending: boolean; readonly error: Error | null };
}

export function FormDialog({ verb, danger, action, children, ...dialog }: FormProps): ReactNode {
  // Its answer may hold a secret that cannot be asked for again.
  const onClose = (): void => void (action.isPending || dialog.onClose());
  return (
    <Dialog {...dialog} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate();
        }}
      >
        <Stack gap={14}>
          {children}
          {action.error && <Notice tone="bad">{action.error.message}</Notice>}
          <Group justify="end" gap={8} mt={4}>
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button
              type="submit"
              color={danger ? 'red' : undefined}
              aria-busy={action.isPending}
              opacity={action.isPending ? 0.7 : 1}
            >
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
