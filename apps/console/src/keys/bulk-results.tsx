import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { count, plural } from '../format/numbers';
import { Dialog } from '../components/dialog';
import { Notice, Status } from '../components/indicators';
import { LongTable } from '../components/long-table';
import type { Key } from './key-list';

export interface Result {
  readonly key: Key;
  readonly error?: string;
}

/** Lists the result for each key, with the failures first. */
export function BulkResults({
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
