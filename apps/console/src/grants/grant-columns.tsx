import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Clip, Tag } from '../parts/marks';
import type { Column } from '../parts/table';
import { BudgetBar } from './budget-bar';
import { limitsText, type Grant } from './limits';

export const GRANT_COLUMNS: readonly Column<Grant>[] = [
  {
    title: 'Models',
    minor: true,
    cell: ({ models }) => (models?.length ? <Clip>{models.join(', ')}</Clip> : <span className="dim">{models ? 'None' : 'All'}</span>),
  },
  { title: 'Limits', minor: true, cell: (grant) => limitsText(grant) || <span className="dim">None</span> },
  { title: 'Budget', width: '21%', cell: ({ budget }) => <BudgetBar budget={budget} /> },
];

export function GrantName({ grant }: { readonly grant: Grant }): ReactNode {
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Clip>{grant.name}</Clip>
      <ReadOnly grant={grant} />
    </Group>
  );
}

export function ReadOnly({ grant }: { readonly grant: Grant }): ReactNode {
  return grant.source === 'config' && <Tag>Config · read-only</Tag>;
}
