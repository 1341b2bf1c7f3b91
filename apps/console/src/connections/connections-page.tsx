import type { ReactNode } from 'react';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { Truncated } from '../components/indicators';
import { Page } from '../components/page';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { fullTime } from '../format/times';
import { useMe } from '../sign-in/me';
import { ConnectionStatus, DisconnectButton } from './connection-parts';
import { OwnConnections } from './own-connections';

export function ConnectionsPage(): ReactNode {
  const { user, role } = useMe();
  return (
    <Page title="Connections">
      {user !== null && <OwnConnections user={user.id} />}
      {role === 'admin' && <AllConnections />}
      {user === null && role !== 'admin' && <Empty title="Sign in again to connect your accounts" />}
    </Page>
  );
}

function AllConnections(): ReactNode {
  const query = usePaged(['mcp-connections', 'all'], (cursor) =>
    api.GET('/admin/v1/mcp-connections', { params: { query: { cursor } } }),
  );
  return (
    <Panel title="All connections" flush>
      <PagedTable
        query={query}
        empty={<Empty title="Nobody has connected to an MCP server" />}
        label="All connections"
        keyOf={({ server, user_id }) => `${server} ${user_id}`}
        columns={[
          { title: 'Server', cell: ({ server }) => <Truncated>{server}</Truncated> },
          { title: 'User', cell: ({ email, user_id }) => <Truncated>{email ?? user_id}</Truncated> },
          { title: 'Status', cell: ({ status }) => <ConnectionStatus status={status} /> },
          { title: 'Since', hideOnPhone: true, cell: ({ connected_at }) => fullTime(connected_at) },
          {
            title: 'Action',
            numeric: true,
            cell: ({ server, user_id }) => <DisconnectButton server={server} user={user_id} />,
          },
        ]}
      />
    </Panel>
  );
}
