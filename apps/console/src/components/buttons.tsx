import { Button, type ButtonProps } from '@mantine/core';
import { Plus } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { onFirstClick } from './on-first-click';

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

interface RowProps {
  /** What the button acts on, which completes its accessible name. */
  readonly of?: string;
  readonly danger?: boolean;
  readonly isBusy?: boolean;
  readonly onClick: () => void;
  readonly children: string;
}

/** A small button in a row or a panel's head. It ignores the second click of a double click, which could undo the first. */
export function RowButton({ of, danger, isBusy, onClick, children }: RowProps): ReactNode {
  return (
    <Button
      size="compact-xs"
      h={24}
      px={10}
      flex="none"
      variant="default"
      c={danger ? 'var(--bad)' : undefined}
      aria-label={of && `${children} ${of}`}
      aria-busy={isBusy}
      onClick={onFirstClick(onClick)}
    >
      {children}
    </Button>
  );
}

type TextProps = Pick<ComponentProps<'button'>, 'ref' | 'onClick' | 'children' | 'aria-label'>;

export function TextButton(props: TextProps & Pick<ButtonProps, 'ml' | 'mt'>): ReactNode {
  return <Button variant="transparent" size="compact-xs" c="var(--link)" {...props} />;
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
