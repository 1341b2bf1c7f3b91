import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { patchOf, type Fields } from '../catalog/fields';
import { FieldDiff } from '../history/field-diff';
import { Notice } from './indicators';
import { onFirstClick } from './on-first-click';

interface Props {
  readonly noun: string;
  /** The fields as they were when the form opened, and as they are now. */
  readonly before: Fields;
  readonly after: Fields;
  readonly onSave: () => void;
  /** The sentence that says which values count as one field. */
  readonly children: ReactNode;
}

/** Shows the change that someone else made while a form was open, and offers to save on top of it. */
export function Conflict({ noun, before, after, onSave, children }: Props): ReactNode {
  const changes = Object.entries(patchOf(before, after));
  return (
    <Notice tone="bad">
      <Stack gap={8} align="start">
        <p>Nothing was saved, because someone else changed this {noun} while you were editing it.</p>
        {changes.length === 0 ? (
          <p>They changed none of the fields that are shown here.</p>
        ) : (
          <FieldDiff fields={Object.fromEntries(changes.map(([name, to]) => [name, { from: before[name], to }]))} />
        )}
        <p>If you save on top, their change stays, except in the fields that you changed too. {children}</p>

        <Button variant="default" onClick={onFirstClick(onSave)}>
          Save on top
        </Button>
      </Stack>
    </Notice>
  );
}
