import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Status } from '../components/indicators';

/** Shows a request's outcome. The status alone is not enough, since a stream that fails midway has the status 200. */
export function Outcome({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { outcome, status, endpoint, error_code } = request;
  if (outcome === 'cancelled') return <Status>Cancelled</Status>;
  if (outcome === 'ok') return <Status tone="good">{status}</Status>;
  // MCP reports errors in responses that have the status 200.
  if (endpoint === 'mcp' && status < 400)
    return <Status tone="bad">{error_code === 'tool_error' ? 'Tool error' : 'Failed'}</Status>;
  return <Status tone="bad">{status < 400 ? 'Interrupted' : status}</Status>;
}
