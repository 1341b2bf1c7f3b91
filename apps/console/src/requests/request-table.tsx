import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { NONE, count, duration, smallUsd } from '../format/numbers';
import { shortTime } from '../format/times';
import { KeyName } from '../keys/key-name';
import { UserName } from '../users/user-name';
import { Truncated, Tag } from '../components/indicators';
import { Table } from '../components/table';
import { useMe } from '../sign-in/me';
import { Outcome } from './outcome';

type Request = Schemas['RequestView'];

interface Props {
  readonly rows: readonly Request[];
  readonly as?: typeof Table<Request>;
}

export function RequestTable({ rows, as: Rows = Table }: Props): ReactNode {
  const { role, team } = useMe();
  const showsUsers = role !== 'member' && rows.some(({ user }) => user);
  return (
    <Rows
      label="Requests"
      rows={rows}
      keyOf={({ id }) => id}
      linkOf={({ id }) => `/requests/${id}`}
      columns={[
        { title: 'Time', cell: ({ time }) => <time>{shortTime(time)}</time> },
        { title: 'Status', cell: (request) => <Outcome request={request} /> },
        { title: 'Model', cell: ({ model }) => <Truncated>{model || NONE}</Truncated> },
        { title: 'Served by', hideOnPhone: true, cell: (request) => <ServedBy request={request} /> },
        team === null && {
          title: 'Team',
          hideOnPhone: true,
          cell: (request) => <Truncated>{request.team ?? NONE}</Truncated>,
        },
        {
          title: showsUsers ? 'User or key' : 'Key',
          hideOnPhone: true,
          cell: ({ user, key_id }) => (showsUsers && user ? <UserName id={user} /> : <KeyName id={key_id} />),
        },
        { title: 'In', numeric: true, hideOnPhone: true, cell: (request) => tokens(request, request.input_tokens) },
        { title: 'Out', numeric: true, hideOnPhone: true, cell: (request) => tokens(request, request.output_tokens) },
        { title: 'Latency', numeric: true, hideOnPhone: true, cell: ({ duration_ms }) => duration(duration_ms) },
        {
          title: 'Cost',
          numeric: true,
          cell: ({ cost_usd, unpriced }) => (unpriced ? 'No price' : smallUsd(cost_usd)),
        },
      ]}
    />
  );
}

function tokens({ endpoint }: Request, amount: number | null): string {
  return endpoint === 'mcp' ? NONE : count(amount);
}

function ServedBy({ request: { attempts, cache, guardrails, skipped } }: { readonly request: Request }): ReactNode {
  const guarded = guardrails.find(({ outcome }) => outcome === 'blocked' || outcome === 'redacted');
  return (
    <Group gap={6} wrap="nowrap">
      {cache === 'hit' ? (
        <Tag tone="info">cache</Tag>
      ) : (
        <span className="dim">{attempts.at(-1)?.provider ?? NONE}</span>
      )}
      {attempts.length > 1 && <Tag tone="warn">{attempts.length} attempts</Tag>}
      {skipped.length > 0 && <Tag>{skipped.length} skipped</Tag>}
      {guarded && <Tag>{guarded.outcome}</Tag>}
    </Group>
  );
}
