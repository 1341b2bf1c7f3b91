import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Truncated, Tag } from '../components/indicators';
import { stopLabel } from './key-stops';
import type { Account } from './kinds';

export function AccountName({ account, name }: { readonly account: Account; readonly name: string }): ReactNode {
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Truncated>{name}</Truncated>
      {(statusOf(account) !== 'active' || account.stopped_by) && <AccountStatus account={account} />}
      <ReadOnly account={account} />
    </Group>
  );
}

export function ReadOnly({ account }: { readonly account: Account }): ReactNode {
  return account.source === 'config' && <Tag>Config · read-only</Tag>;
}

const STATUSES = {
  active: ['good', 'Active'],
  blocked: ['bad', 'Blocked'],
  deactivated: ['bad', 'Deactivated'],
  deleted: ['plain', 'Deleted'],
  expired: ['warn', 'Expired'],
  revoked: ['plain', 'Revoked'],
} as const;

export function AccountStatus({ account }: { readonly account: Account }): ReactNode {
  if (statusOf(account) === 'active' && account.stopped_by)
    return <Tag tone="bad">{stopLabel(account.stopped_by)}</Tag>;
  const [tone, text] = STATUSES[statusOf(account)];
  return <Tag tone={tone}>{text}</Tag>;
}

function statusOf({ status, blocked }: Account): keyof typeof STATUSES {
  return status ?? (blocked ? 'blocked' : 'active');
}
