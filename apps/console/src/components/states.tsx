import { Button, Skeleton, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';
import { Notice } from './indicators';

interface Query<T> {
  readonly data: T | undefined;
  readonly error: Error | null;
  readonly refetch: () => unknown;
}

/** Renders a query's data, or its loading or error state. If a refresh fails, the old data stays, with a warning. */
export function QueryView<T>({
  query,
  children,
}: {
  readonly query: Query<T>;
  readonly children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = query;
  if (data === undefined) return error === null ? <Loading /> : <Failed error={error} retry={refetch} />;
  return (
    <>
      {error !== null && <Notice tone="bad">This may be out of date. {error.message}</Notice>}
      {children(data)}
    </>
  );
}

export function Loading(): ReactNode {
  return (
    <Stack gap={14} p="md" role="status" aria-label="Loading">
      {['45%', '90%', '75%', '85%', '60%'].map((width) => (
        <Skeleton key={width} h={12} w={width} />
      ))}
    </Stack>
  );
}

export function Empty({
  title,
  children,
  action,
}: {
  readonly title: string;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}): ReactNode {
  return (
    <Stack align="center" ta="center" gap={4} px="md" py={40} maw="32rem" mx="auto">
      <p className="strong">{title}</p>
      {children && <p className="dim wrap">{children}</p>}
      {action && <div style={{ marginTop: 10 }}>{action}</div>}
    </Stack>
  );
}

const TITLES = new Map([
  [403, 'Not allowed'],
  [404, 'Not found'],
]);

export function Failed({ error, retry }: { readonly error: Error; readonly retry: () => unknown }): ReactNode {
  const again = (
    <Button variant="default" onClick={() => void retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty
        title={TITLES.get(error instanceof ApiError ? error.status : 0) ?? 'This could not be loaded'}
        action={again}
      >
        {error.message}
      </Empty>
    </div>
  );
}
