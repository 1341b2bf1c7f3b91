import { useEffect, useRef, useState, type ReactNode } from 'react';
import { hasCode, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction, type Action } from '../api/use-action';
import { Conflict } from '../components/conflict';
import { FormDialog } from '../components/dialog';
import { showInvalidFields } from '../input/form-errors';
import type { Noun } from './entry-actions';
import { placeErrors, type PlacedErrors, type Wording } from './field-errors';

type Entry = Pick<Schemas['ModelView'], 'name' | 'version' | 'definition'>;

interface Props {
  readonly noun: Noun;
  /** The entry as it was when the dialog opened, or undefined if one is added. */
  readonly existing: Entry | undefined;
  readonly wording: Wording;
  readonly save: (ifVersion: number | undefined) => Promise<unknown>;
  readonly reload: () => Promise<Entry>;
  /** The form's test, whose errors are shown beside the fields as those of saving are. */
  readonly test?: Pick<Action<unknown>, 'error' | 'reset'>;
  readonly onClose: () => void;
  readonly children: (errorAt: PlacedErrors['at']) => ReactNode;
}

/** The dialog in which a stored provider, model or MCP server is added or edited. */
export function EntryDialog({ noun, existing, wording, save, reload, test, onClose, children }: Props): ReactNode {
  const [theirs, setTheirs] = useState<Entry>();
  const version = useRef(existing?.version ?? undefined);
  const action = useAction(async () => {
    test?.reset();
    try {
      await save(version.current);
    } catch (error) {
      if (!hasCode(error, 'version_conflict')) throw error;
      return (setTheirs(await reload()), refresh());
    }
    onClose();
    refresh();
  });
  const testError = test?.error;
  const errors = placeErrors(testError ?? action.error, wording);
  useEffect(() => void (action.error && showInvalidFields()), [action.error]);
  useEffect(() => void (testError && showInvalidFields()), [testError]);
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
      {existing && theirs && (
        <Conflict noun={noun} before={existing.definition ?? {}} after={theirs.definition ?? {}} onSave={saveOnTop}>
          {noun === 'model' ? 'The targets count' : 'The headers count'} as one field.
        </Conflict>
      )}
    </FormDialog>
  );
}
