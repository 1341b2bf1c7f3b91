import { Button, Stack } from '@mantine/core';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { ApiError, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction, type Action } from '../api/use-action';
import { FormDialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { FieldDiff } from '../history/field-diff';
import type { Noun } from './entry-actions';
import { placeErrors, type PlacedErrors, type Wording } from './field-errors';
import { patchOf } from './fields';

type Entry = Pick<Schemas['ModelView'], 'name' | 'version' | 'definition'>;

interface Props {
  readonly noun: Noun;
  /** The entry as it was when the dialog opened, or undefined if one is added. */
  readonly existing: Entry | undefined;
  readonly wording: Wording;
  readonly save: (ifVersion: number | undefined) => Promise<unknown>;
  readonly reload: () => Promise<Entry>;
  /** Another action of the form, whose errors also belong beside the fields. */
  readonly trial?: Pick<Action<unknown>, 'error' | 'reset'>;
  readonly onClose: () => void;
  readonly children: (errorAt: PlacedErrors['at']) => ReactNode;
}

/** The dialog in which a stored provider, model or MCP server is added or edited. */
export function EntryDialog({ noun, existing, wording, save, reload, trial, onClose, children }: Props): ReactNode {
  const [theirs, setTheirs] = useState<Entry>();
  const version = useRef(existing?.version ?? undefined);
  const action = useAction(async () => {
    trial?.reset();
    try {
      await save(version.current);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'version_conflict')) throw error;
      return (setTheirs(await reload()), refresh());
    }
    onClose();
    refresh();
  });
  const trialError = trial?.error;
  const errors = placeErrors(trialError ?? action.error, wording);
  useEffect(() => void (action.error && showInvalidFields()), [action.error]);
  useEffect(() => void (trialError && showInvalidFields()), [trialError]);
  const saveOnTop = (): void => {
    version.current = theirs?.version ?? undefined;
    setTheirs(undefined);
    action.mutate();
  };
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : `Add ${noun === 'MCP server' ? 'an' : 'a'} ${noun}`}
      size={640}
      submitLabel={existing ? 'Save' : `Add ${noun}`}
      action={{ ...action, error: errors.general }}
      onClose={onClose}
    >
      {children(errors.at)}
      {existing && theirs && <Conflict noun={noun} before={existing} after={theirs} onSave={saveOnTop} />}
    </FormDialog>
  );
}

interface ConflictProps {
  readonly noun: string;
  readonly before: Entry;
  readonly after: Entry;
  readonly onSave: () => void;
}

function Conflict({ noun, before, after, onSave }: ConflictProps): ReactNode {
  const old = before.definition ?? {};
  const changes = Object.entries(patchOf(old, after.definition ?? {}));
  return (
    <Notice tone="bad">
      <Stack gap={8} align="start">
        <p>Nothing was saved, because someone else changed this {noun} while you were editing it.</p>
        <FieldDiff fields={Object.fromEntries(changes.map(([name, to]) => [name, { from: old[name], to }]))} />
        <p>
          If you save on top, their change stays, except in the fields that you changed too.{' '}
          {noun === 'model' ? 'The targets count' : 'The headers count'} as one field.
        </p>
        <Button variant="default" onClick={onSave}>
          Save on top
        </Button>
      </Stack>
    </Notice>
  );
}

/** Unfolds each section that has an invalid field, and moves the focus to the first such field. */
function showInvalidFields(): void {
  const fields = document.querySelectorAll<HTMLElement>('[role=dialog] [aria-invalid=true]');
  for (const field of fields) field.closest('details')?.setAttribute('open', '');
  fields[0]?.focus({ preventScroll: true });
  fields[0]?.scrollIntoView({ block: 'center' });
}
