import { Button, Checkbox, Group, Stack } from '@mantine/core';
import { useRef, useState, type ReactNode } from 'react';
import { api } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { count, plural } from '../format/numbers';
import { DayField } from '../input/day-field';
import { dayProblem } from '../input/read-day';
import { RowButton } from '../components/buttons';
import { Dialog, FormDialog } from '../components/dialog';
import { Notice, Status } from '../components/indicators';
import { LongTable } from '../components/long-table';
import type { Key } from './key-list';

export interface BulkChange {
  readonly label: string;
  /** The words before the number of keys, if they are not the label. */
  readonly verb?: string;
  readonly effect: string;
  readonly danger?: boolean;
  readonly hasExpiry?: boolean;
  readonly apply: (id: string, expiry: string | null) => Promise<unknown>;
}

const patch = (id: string, body: { blocked?: boolean; expires_at?: string | null }): Promise<unknown> =>
  api.PATCH('/admin/v1/keys/{id}', { params: { path: { id } }, body });

/** Each key gets the same call as a single change, and so the same role checks and audit entry. */
export const BULK_CHANGES: readonly BulkChange[] = [
  {
    label: 'Block',
    effect: 'Requests will be refused until you unblock.',
    danger: true,
    apply: (id) => patch(id, { blocked: true }),
  },
  {
    label: 'Unblock',
    effect: "A block on a key's team or user still applies.",
    apply: (id) => patch(id, { blocked: false }),
  },
  {
    label: 'Set expiry',
    verb: 'Set the expiry of',
    effect: 'A key stops working at the start of the day.',
    hasExpiry: true,
    apply: (id, expiry) => patch(id, { expires_at: expiry }),
  },
  {
    label: 'Revoke',
    effect: 'Requests will be refused from now on. This cannot be undone.',
    danger: true,
    apply: (id) => api.DELETE('/admin/v1/keys/{id}', { params: { path: { id } } }),
  },
];

const NAMES_SHOWN = 5;

interface Result {
  readonly key: Key;
  readonly error?: string;
}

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
  if (action.data) return <Results title={title} results={action.data} onClose={onClose} />;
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

function Results({
  title,
  results,
  onClose,
}: {
  readonly title: string;
  readonly results: readonly Result[];
  readonly onClose: () => void;
}): ReactNode {
  const failed = results.filter(({ error }) => error !== undefined);
  const done = results.filter(({ error }) => error === undefined);
  return (
    <Dialog title={title} size={600} onClose={onClose}>
      <Stack gap={14}>
        <Notice tone={failed.length > 0 ? 'bad' : 'good'}>
          {`Done for ${count(done.length)} of ${plural(results.length, 'key')}.`}
          {failed.length > 0 && ' The rest are listed first, and stay selected.'}
        </Notice>
        <LongTable<Result>
          label="Results"
          rows={[...failed, ...done]}
          columns={[
            {
              title: 'Key',
              cell: ({ key }) => (
                <span className="wrap">
                  {key.name} <code className="dim">…{key.hint}</code>
                </span>
              ),
            },
            {
              title: 'Result',
              cell: ({ error }) =>
                error === undefined ? <Status tone="good">Done</Status> : <span className="wrap">{error}</span>,
            },
          ]}
        />
        <Group justify="end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
