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
    cell: ({ models }) =>
      models?.length ? <Clip>{models.join(', ')}</Clip> : <span className="dim">{models ? 'None' : 'All'}</span>,
  },
  { title: 'Limits', minor: true, cell: (grant) => limitsText(grant) || <span className="dim">None</span> },
  { title: 'Budget', width: '21%', cell: ({ budget }) => <BudgetBar budget={budget} /> },
];

export function GrantName({ grant }: { readonly grant: Grant }): ReactNode {
  const status = statusOf(grant);
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Clip>{grant.name}</Clip>
      {status !== 'active' && <GrantStatus grant={grant} />}
      <ReadOnly grant={grant} />
    </Group>
  );
}

export function ReadOnly({ grant }: { readonly grant: Grant }): ReactNode {
  return grant.source === 'config' && <Tag>Config · read-only</Tag>;
}

const STATUSES = {
  active: ['good', 'Active'],
  blocked: ['bad', 'Blocked'],
  expired: ['warn', 'Expired'],
  revoked: ['plain', 'Revoked'],
} as const;

export function GrantStatus({ grant }: { readonly grant: Grant }): ReactNode {
  const [tone, text] = STATUSES[statusOf(grant)];
  return <Tag tone={tone}>{text}</Tag>;
}

function statusOf(grant: Grant): keyof typeof STATUSES {
  if ('status' in grant) return grant.status;
  return grant.blocked ? 'blocked' : 'active';
}
