import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { DrainButton } from '../catalog/drain-button';
import { useDrains } from '../catalog/queries';
import { count, duration, exactUsd } from '../format/numbers';
import { Truncated, Status, Tag } from '../components/indicators';
import { Table } from '../components/table';
import { useMe } from '../sign-in/me';
import { TargetErrors, type TargetErrorsList } from './target-errors';

const BREAKERS = { closed: ['plain', 'Closed'], 'half-open': ['warn', 'Half open'], open: ['bad', 'Open'] } as const;

interface Props {
  readonly model: Schemas['ModelView'];
  readonly errors: TargetErrorsList | undefined;
}

export function TargetTable({ model, errors }: Props): ReactNode {
  const isAdmin = useMe().role === 'admin';
  // Fixed widths align the columns of all the models' tables.
  const figure = { numeric: true, width: '6%' };
  return (
    <Table
      label={`Targets of ${model.name}`}
      stackOnPhone
      rows={model.targets}
      columns={[
        { title: 'Provider', width: '10%', cell: ({ provider }) => <Truncated>{provider}</Truncated> },
        {
          title: 'Model',
          cell: (target) => (
            <Group gap="0 8px">
              <code style={{ minWidth: 0 }}>
                <Truncated>{target.model}</Truncated>
              </code>
              {target.drained && <Tag tone="warn">Drained</Tag>}
            </Group>
          ),
        },
        { title: 'Recent errors', width: '16%', cell: (target) => <TargetErrors target={target} errors={errors} /> },
        {
          title: 'Breaker',
          width: '8%',
          cell: ({ breaker }) => <Status tone={BREAKERS[breaker][0]}>{BREAKERS[breaker][1]}</Status>,
        },
        { title: 'Weight', ...figure, hideOnPhone: true, cell: ({ weight }) => count(weight) },
        { title: 'Input', ...figure, cell: ({ price }) => exactUsd(price?.input) },
        { title: 'Output', ...figure, cell: ({ price }) => exactUsd(price?.output) },
        { title: 'Latency', ...figure, cell: ({ latency_ms }) => duration(latency_ms) },
        { title: 'First token', ...figure, cell: ({ first_token_ms }) => duration(first_token_ms) },
        { title: 'In flight', ...figure, cell: ({ in_flight }) => count(in_flight) },
        { title: 'Queued', ...figure, cell: ({ queued }) => count(queued) },
        isAdmin && { title: 'Actions', width: '9%', cell: (target) => <TargetDrain target={target} /> },
      ]}
    />
  );
}

/** A target that is drained with its whole provider can be undrained only with it. */
function TargetDrain({ target: { provider, model, drained } }: { readonly target: Schemas['TargetView'] }): ReactNode {
  const drains = useDrains().data?.data ?? [];
  const isWhole = drained && drains.some((drain) => drain.provider === provider && drain.model === null);
  return (
    <DrainButton
      provider={provider}
      model={isWhole ? undefined : model}
      label={isWhole ? 'Undrain provider' : undefined}
      isDrained={drained}
    />
  );
}
