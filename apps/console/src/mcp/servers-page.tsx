import { Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { EntryActions, SourceTag } from '../catalog/entry-actions';
import { NewButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useUrlState } from '../filters/use-url-state';
import { NONE, count } from '../format/numbers';
import { useMe } from '../sign-in/me';
import { Health } from './health';
import { useHealth, useServers, type Server } from './queries';
import { ServerForm } from './server-form';
import { SetupPanel } from './setup-panel';

export function McpServersPage(): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const [{ dialog }, setUrl] = useUrlState(['dialog']);
  const [edited, setEdited] = useState<Server>();
  const query = useServers();
  const close = (): void => (edited ? setEdited(undefined) : setUrl({ dialog: undefined }));
  const empty = isAdmin ? (
    <Empty title="There are no MCP servers yet">Add one, and then grant its tools to a team or a key.</Empty>
  ) : (
    <Empty title="You have no MCP servers">An admin can grant tools to you or to your team.</Empty>
  );
  return (
    <Page
      title="MCP servers"
      actions={isAdmin && <NewButton onClick={() => setUrl({ dialog: 'new' })}>Add an MCP server</NewButton>}
    >
      <Panel flush>
        <QueryView query={query}>
          {(servers) => (servers.length === 0 ? empty : <ServerTable servers={servers} onEdit={setEdited} />)}
        </QueryView>
      </Panel>
      {query.data?.some(({ served }) => served) && <SetupPanel />}
      {isAdmin && (edited !== undefined || dialog === 'new') && <ServerForm existing={edited} onClose={close} />}
    </Page>
  );
}

interface TableProps {
  readonly servers: readonly Server[];
  readonly onEdit: (server: Server) => void;
}

function ServerTable({ servers, onEdit }: TableProps): ReactNode {
  const isAdmin = useMe().role === 'admin';
  return (
    <LongTable
      label="MCP servers"
      stackOnPhone
      rows={servers}
      keyOf={({ name }) => name}
      columns={[
        {
          title: 'Name',
          cell: ({ name }) => (
            <Link className="link" to={`/mcp/${encodeURIComponent(name)}`}>
              {name}
            </Link>
          ),
        },
        { title: 'Description', cell: ({ description }) => <Truncated>{description ?? NONE}</Truncated> },
        isAdmin && { title: 'Source', cell: (server) => <SourceTag entry={server} /> },
        isAdmin && { title: 'Health', cell: (server) => <Health server={server} /> },
        isAdmin && { title: 'Tools', numeric: true, cell: (server) => <ToolCount server={server} /> },
        isAdmin && {
          title: 'Actions',
          width: 140,
          cell: (server) => (
            <Group gap={6} wrap="nowrap">
              <EntryActions noun="MCP server" entry={server} onEdit={onEdit} />
            </Group>
          ),
        },
      ]}
    />
  );
}

function ToolCount({ server }: { readonly server: Server }): ReactNode {
  return count(useHealth(server).data?.tool_count);
}
