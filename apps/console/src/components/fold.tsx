import { Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';

interface Props {
  readonly title: string;
  readonly startsOpen?: boolean;
  readonly children: ReactNode;
}

/** A section of a form that keeps rarely used fields out of the way. */
export function Fold({ title, startsOpen, children }: Props): ReactNode {
  const [open] = useState(startsOpen);
  return (
    <details className="fold" open={open}>
      <summary>{title}</summary>
      <Stack gap={12} mt={8}>
        {children}
      </Stack>
    </details>
  );
}
