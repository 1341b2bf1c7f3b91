import { Button, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { useAction } from '../api/use-action';
import { Truncated } from '../components/indicators';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { Table } from '../components/table';
import { NONE } from '../format/numbers';
import { ConnectionStatus, DisconnectButton } from './connection-parts';

export function OwnConnections({ user }: { readonly user: string }): ReactNode {
  const query = useQuery({
    queryKey: ['mcp-connections', 'mine'],
    queryFn: () => dataOf(api.GET('/admin/v1/mcp-connections/mine')),
  });
  return (
    <Panel title="Your connections" flush>
      <QueryView query={query}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty title="No MCP server needs your own account" />
          ) : (
            <Table
              label="Your connections"
              rows={data}
              keyOf={({ server }) => server}
              columns={[
                { title: 'Server', cell: ({ server }) => <Truncated>{server}</Truncated> },
                {
                  title: 'Description',
                  hideOnPhone: true,
                  cell: ({ description }) => <Truncated>{description ?? NONE}</Truncated>,
                },
                { title: 'Status', cell: ({ status }) => <ConnectionStatus status={status} /> },
                {
                  title: 'Action',
                  numeric: true,
                  cell: ({ server, status }) => (
                    <Group gap={8} justify="end">
                      {status !== 'connected' && <ConnectButton server={server} />}
                      {status !== 'not_connected' && <DisconnectButton server={server} user={user} />}
                    </Group>
                  ),
                },
              ]}
            />
          )
        }
      </QueryView>
    </Panel>
  );
}

function ConnectButton({ server }: { readonly server: string }): ReactNode {
  const { mutate, isPending, error } = useAction(async () => {
    const started = await dataOf(
      api.POST('/admin/v1/mcp-connections/{server}/start', { params: { path: { server } } }),
    );
    window.location.assign(started.authorization_url);
  });
  return (
    <>
      {error && (
        <Text role="alert" size="sm" ta="start" style={{ whiteSpace: 'normal' }}>
          {error.message}
        </Text>
      )}
      <Button onClick={mutate} loading={isPending}>
        Connect
      </Button>
    </>
  );
}
