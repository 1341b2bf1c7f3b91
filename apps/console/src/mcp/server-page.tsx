import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useParams } from 'react-router';
import { SourceTag } from '../catalog/entry-actions';
import { DetailList } from '../components/details';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { Health } from './health';
import { readServer, type Server } from './queries';
import { ServerForm } from './server-form';
import { SetupPanel } from './setup-panel';
import { ToolsPanel } from './tools-panel';
import { UsePanel } from './use-panel';

const OAUTH = { user: 'Each user connects their own account', 'client-credentials': 'Client credentials' };

export function McpServerPage(): ReactNode {
  const { name = '' } = useParams();
  const isAdmin = useMe().role === 'admin';
  const [edited, setEdited] = useState<Server>();
  const query = useQuery({ queryKey: ['mcp-servers', name], queryFn: () => readServer(name) });
  const { data } = query;
  return (
    <Page
      title={data?.name ?? 'MCP server'}
      parent={{ title: 'MCP servers', to: '/mcp' }}
      badges={isAdmin && data && <Health server={data} />}
      actions={
        isAdmin &&
        data?.source === 'database' && (
          <Button variant="default" onClick={() => setEdited(data)}>
            Edit
          </Button>
        )
      }
    >
      <QueryView query={query}>
        {(server) => (
          <>
            {server.problem && <Notice tone="warn">The stored MCP server cannot be used: {server.problem}</Notice>}
            <Panel title="Details">
              <DetailList
                of={{
                  Description: server.description && <span className="wrap">{server.description}</span>,
                  'At the gateway': <code className="wrap">{`${location.origin}/mcp/${server.name}`}</code>,
                  URL: server.url && <code className="wrap">{server.url}</code>,
                  OAuth: server.oauth && OAUTH[server.oauth],
                  Source: isAdmin && <SourceTag entry={server} />,
                }}
              />
            </Panel>
            {isAdmin && server.served && <ToolsPanel server={server} />}
            <UsePanel server={server.name} />
            {server.served && <SetupPanel server={server.name} />}
          </>
        )}
      </QueryView>
      {edited && <ServerForm existing={edited} onClose={() => setEdited(undefined)} />}
    </Page>
  );
}
