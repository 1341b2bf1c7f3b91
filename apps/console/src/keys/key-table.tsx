import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { NONE } from '../format/numbers';
import { POLICY_COLUMNS, AccountName } from '../policies/policy-columns';
import { LongTable } from '../components/long-table';
import { Truncated } from '../components/indicators';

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
        { title: 'Name', cell: (key) => <AccountName account={key} /> },
        {
          title: 'Secret',
          hideOnPhone: true,
          cell: ({ hint }) => <code className="dim">{hint ? `…${hint}` : NONE}</code>,
        },
        withTeam && { title: 'Team', hideOnPhone: true, cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated> },
        ...POLICY_COLUMNS,
      ]}
    />
  );
}
