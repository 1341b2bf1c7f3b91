import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { NONE } from '../format/numbers';
import { GRANT_COLUMNS, GrantName } from '../grants/grant-columns';
import { LongTable } from '../parts/long-table';
import { Clip, Status } from '../parts/marks';

type Key = Schemas['KeyView'];

export function KeyTable({ keys, withTeam = true }: { readonly keys: readonly Key[]; readonly withTeam?: boolean }): ReactNode {
  return (
    <LongTable<Key>
      label="Keys"
      rows={keys}
      keyOf={({ id }) => id}
      linkOf={({ id }) => `/keys/${encodeURIComponent(id)}`}
      columns={[
        { title: 'Name', cell: (key) => <GrantName grant={key} /> },
        { title: 'Secret', minor: true, cell: ({ hint }) => <code className="dim">{hint ? `…${hint}` : NONE}</code> },
        withTeam && { title: 'Team', minor: true, cell: ({ team }) => <Clip>{team ?? NONE}</Clip> },
        { title: 'Status', minor: true, cell: ({ status }) => <KeyStatus status={status} /> },
        ...GRANT_COLUMNS,
      ]}
    />
  );
}

const STATUSES = {
  active: ['good', 'Active'],
  blocked: ['bad', 'Blocked'],
  expired: ['warn', 'Expired'],
  revoked: ['plain', 'Revoked'],
} as const;

export function KeyStatus({ status }: Pick<Key, 'status'>): ReactNode {
  const [tone, text] = STATUSES[status];
  return <Status tone={tone}>{text}</Status>;
}
