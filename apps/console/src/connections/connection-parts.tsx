import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { DeleteButton } from '../policies/delete-button';

const STATUSES = { connected: 'Connected', expired: 'Needs a new connection', not_connected: 'Not connected' };

export function ConnectionStatus({ status }: Pick<Schemas['OwnMcpConnection'], 'status'>): ReactNode {
  return (
    <Badge variant="default" tt="none">
      {STATUSES[status]}
    </Badge>
  );
}

export function DisconnectButton({ server, user }: { readonly server: string; readonly user: string }): ReactNode {
  return (
    <DeleteButton
      verb="Disconnect"
      noun="account"
      name={`from ${server}`}
      run={() => api.DELETE('/admin/v1/mcp-connections/{server}/users/{user}', { params: { path: { server, user } } })}
    >
      The tokens will be deleted, and the user's keys and logins will lose this server until the user connects again.
    </DeleteButton>
  );
}
