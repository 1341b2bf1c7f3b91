import { Button, Group, Modal, Stack } from '@mantine/core';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { FieldError } from '../input/field-error';
import { FormError, inFormWords, showInvalidFields } from '../input/form-errors';
import { Notice } from './indicators';
import { onFirstClick } from './on-first-click';

interface Props {
  readonly title: string;
  readonly size?: number;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

interface DialogProps extends Props {
  /** If true, the dialog shows something only once, so that neither Escape nor a button in its corner closes it. */
  readonly mustBeRead?: boolean;
}

let lastOpener: Element | null = null;

/** Returns the element that opened the dialog. A dialog that replaces another inherits that dialog's opener. */
function findOpener(): Element | null {
  if (document.querySelector('[role=dialog]') === null) lastOpener = document.activeElement;
  return lastOpener;
}

/**
 * A modal dialog that is open while it is rendered, and then returns the focus to its opener. A click outside does not
 * close the dialog, so no input is lost by accident.
 */
export function Dialog({ title, size = 440, mustBeRead = false, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(findOpener);
  useEffect(() => () => (opener as HTMLElement | null)?.focus(), [opener]);
  return (
    <Modal
      opened
      title={title}
      size={size}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={!mustBeRead}
      withCloseButton={!mustBeRead}
      returnFocus={false}
    >
      {children}
    </Modal>
  );
}

interface FormProps extends Props {
  readonly submitLabel: string;
  readonly danger?: boolean;
  readonly action: { readonly mutate: () => void; readonly isPending: boolean; readonly error: Error | null };
}

export function FormDialog({ submitLabel, danger, action, children, ...dialog }: FormProps): ReactNode {
  // The dialog stays open while the action is pending, because the response may contain a secret that is shown only
  // once.
  const onClose = (): void => void (action.isPending || dialog.onClose());
  const error = useMemo(() => inFormWords(action.error), [action.error]);
  useEffect(() => void (error instanceof FieldError && showInvalidFields()), [error]);
  return (
    <Dialog {...dialog} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate();
        }}
      >
        <Stack gap={14}>
          <FormError value={error}>{children}</FormError>
          {error && <Notice tone="bad">{error.message}</Notice>}
          <Group justify="end" gap={8} mt={4}>
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button
              type="submit"
              onClick={onFirstClick()}
              color={danger ? 'red' : undefined}
              aria-busy={action.isPending}
              opacity={action.isPending ? 0.7 : 1}
            >
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
