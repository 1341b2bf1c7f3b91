import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Action } from '../api/use-action';
import { onFirstClick } from '../components/on-first-click';

export function TestButton({ test: { isPending, mutate } }: { readonly test: Action<unknown> }): ReactNode {
  return (
    <Button variant="default" aria-busy={isPending} onClick={onFirstClick(mutate)}>
      {isPending ? 'Testing' : 'Test'}
    </Button>
  );
}
