import { Button } from '@mantine/core';
import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';

/** The main action of a list page. */
export function NewButton({
  onClick,
  children,
}: {
  readonly onClick: () => void;
  readonly children: string;
}): ReactNode {
  return (
    <Button leftSection={<Plus size={14} aria-hidden />} onClick={onClick}>
      {children}
    </Button>
  );
}

export type RenderDialog = (close: () => void) => ReactNode;

interface Props {
  readonly label: string;
  readonly danger?: boolean;
  readonly children: RenderDialog;
}

/** A button that opens a dialog. */
export function DialogButton({ label, danger, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="default" c={danger ? 'var(--bad)' : undefined} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
