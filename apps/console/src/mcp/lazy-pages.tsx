import { Suspense, lazy, type ReactNode } from 'react';
import { Loading } from '../components/states';

// These pages are fetched when they are first opened, since most gateways have no MCP server.
const List = lazy(async () => ({ default: (await import('./servers-page')).McpServersPage }));
const One = lazy(async () => ({ default: (await import('./server-page')).McpServerPage }));

export function McpServersRoute(): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <List />
    </Suspense>
  );
}

export function McpServerRoute(): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <One />
    </Suspense>
  );
}
