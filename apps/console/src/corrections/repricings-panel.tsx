import type { ReactNode } from 'react';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { count, signedUsd } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { KeyName } from '../keys/key-name';
import { DialogButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { RepricingForm } from './repricing-form';
import { PROGRESS_MS, RepricingStatus, type Repricing } from './repricing-status';

export function RepricingsPanel(): ReactNode {
  const query = usePaged<Repricing>(
    ['repricings'],
    (cursor) => api.GET('/admin/v1/repricings', { params: { query: { cursor, limit: 10 } } }),
    (rows) => (rows.some(({ status }) => status === 'running') ? PROGRESS_MS : undefined),
  );
  const create = useMe().role === 'admin' && (
    <DialogButton label="New repricing">{(close) => <RepricingForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Repricings" aside={create} flush>
      <PagedTable
        label="Repricings"
        stackOnPhone
        query={query}
        empty={
          <Empty title="No repricings">
            A repricing applies today's prices to past requests, and keeps their original costs.
          </Empty>
        }
        keyOf={({ id }) => id}
        columns={[
          {
            title: 'Started',
            cell: ({ created_at }) => <time title={fullTime(created_at)}>{shortTime(created_at)}</time>,
          },
          { title: 'Who', hideOnPhone: true, cell: ({ actor }) => <KeyName id={actor} /> },
          { title: 'Range (UTC)', cell: (repricing) => <span className="wrap">{rangeOf(repricing)}</span> },
          { title: 'Model', cell: ({ model }) => <Truncated>{model ?? 'All'}</Truncated> },
          { title: 'Status', cell: (repricing) => <RepricingStatus of={repricing} /> },
          { title: 'Changed', numeric: true, cell: ({ changed_requests }) => count(changed_requests) },
          { title: 'Skipped', numeric: true, cell: ({ skipped_requests }) => count(skipped_requests) },
          { title: 'Difference', numeric: true, cell: ({ difference_usd }) => signedUsd(difference_usd) },
          { title: 'Reason', width: '22%', cell: ({ reason }) => <span className="wrap">{reason}</span> },
        ]}
      />
    </Panel>
  );
}

/** Returns a range of whole days with its last day included, as the form takes it, and any other with its times. */
function rangeOf({ from, to }: Repricing): string {
  const isDays = [from, to].every((time) => time.endsWith('T00:00:00.000Z'));
  const ends = isDays ? [from, new Date(Date.parse(to) - 1).toISOString()] : [from, to];
  return ends.map((time) => time.slice(0, isDays ? 10 : 16).replace('T', ' ')).join(' to ');
}
