import { Checkbox, Group } from '@mantine/core';
import { useRef, useState, type ReactNode } from 'react';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { count, plural } from '../format/numbers';
import { DayField } from '../input/day-field';
import { dayProblem } from '../input/read-day';
import { RowButton } from '../components/buttons';
import { FormDialog } from '../components/dialog';
import type { BulkChange } from './bulk-changes';
import { BulkResults, type Result } from './bulk-results';
import type { Key } from './key-list';

const NAMES_SHOWN = 5;

interface Props {
  readonly change: BulkChange;
  readonly keys: readonly Key[];
  /** Receives the keys that were not changed. */
  readonly onDone: (failed: readonly Key[]) => void;
  readonly onClose: () => void;
}

/** Asks for confirmation, changes the keys one at a time, and then shows the result for each. */
export function BulkDialog({ change, keys, onDone, onClose }: Props): ReactNode {
  const [day, setDay] = useState('');
  const [isNever, setNever] = useState(false);
  const [tried, setTried] = useState(0);
  const isStopped = useRef(false);
  const action = useAction(async () => {
    if (change.hasExpiry && !isNever) checkExpiry(day);
    const results: Result[] = [];
    for (const key of keys) {
      const error = isStopped.current
        ? 'Not tried, because you stopped.'
        : await change.apply(key.id, isNever ? null : day).then(
            () => undefined,
            ({ message }: Error) => message,
          );
      setTried(results.push({ key, error }));
    }
    onDone(results.flatMap(({ key, error }) => (error === undefined ? [] : key)));
    refresh();
    return results;
  });
  const title = `${change.verb ?? change.label} ${plural(keys.length, 'key')}`;
  if (action.data) return <BulkResults title={title} results={action.data} onClose={onClose} />;
  const names = keys.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return (
    <FormDialog title={title} submitLabel={title} danger={change.danger} action={action} onClose={onClose}>
      <p className="wrap">
        {names.join(', ')}
        {keys.length > NAMES_SHOWN && ` and ${count(keys.length - NAMES_SHOWN)} more`}. {change.effect}
      </p>
      {change.hasExpiry && !isNever && <DayField label="Expires (UTC)" value={day} onChange={setDay} />}
      {change.hasExpiry && <Checkbox label="Never expire" checked={isNever} onChange={() => setNever(!isNever)} />}
      {action.isPending && (
        <Group justify="space-between">
          <span className="dim">{`${count(tried)} of ${count(keys.length)}. Keep this tab open.`}</span>
          <RowButton onClick={() => (isStopped.current = true)}>Stop</RowButton>
        </Group>
      )}
    </FormDialog>
  );
}

function checkExpiry(day: string): void {
  const problem = day === '' ? 'Choose a day, or "Never expire".' : dayProblem('Expires', day);
  if (problem !== undefined) throw new Error(problem);
  if (Date.parse(day) <= Date.now())
    throw new Error('Expires: that day has begun in UTC. To stop the keys now, block or revoke them.');
}
