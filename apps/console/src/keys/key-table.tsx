import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { NONE } from '../format/numbers';
import { GRANT_COLUMNS, GrantName } from '../grants/grant-columns';
import { LongTable } from '../parts/long-table';
import { Clip } from '../parts/marks';

type Key = Schemas['KeyView'];

export function KeyTable({
  keys,
  withTeam = true,
}: {
  readonly keys: readonly Key[];
  readonly withTeam?: boolean;
}): ReactNode {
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
        ...GRANT_COLUMNS,
      ]}
    />
  );
}
