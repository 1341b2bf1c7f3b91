import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { count, duration, exactUsd } from '../format/numbers';
import { Truncated, Status } from '../components/indicators';
import { Table } from '../components/table';

const BREAKERS = { closed: ['good', 'Closed'], 'half-open': ['warn', 'Half open'], open: ['bad', 'Open'] } as const;

export function TargetTable({ model }: { readonly model: Schemas['ModelView'] }): ReactNode {
  // Fixed widths align the columns of all the models' tables.
  const figure = { numeric: true, width: '8%' };
  return (
    <Table
      label={`Targets of ${model.name}`}
      stackOnPhone
      rows={model.targets}
      columns={[
        { title: 'Provider', width: '13%', cell: ({ provider }) => <Truncated>{provider}</Truncated> },
        {
          title: 'Model',
          cell: (target) => (
            <code>
              <Truncated>{target.model}</Truncated>
            </code>
          ),
        },
        {
          title: 'Breaker',
          width: '10%',
          cell: ({ breaker }) => <Status tone={BREAKERS[breaker][0]}>{BREAKERS[breaker][1]}</Status>,
        },
        { title: 'Weight', ...figure, width: '6%', hideOnPhone: true, cell: ({ weight }) => count(weight) },
        { title: 'Input', ...figure, cell: ({ price }) => exactUsd(price?.input) },
        { title: 'Output', ...figure, cell: ({ price }) => exactUsd(price?.output) },
        { title: 'Latency', ...figure, cell: ({ latency_ms }) => duration(latency_ms) },
        { title: 'First token', ...figure, cell: ({ first_token_ms }) => duration(first_token_ms) },
        { title: 'In flight', ...figure, cell: ({ in_flight }) => count(in_flight) },
        { title: 'Queued', ...figure, cell: ({ queued }) => count(queued) },
      ]}
    />
  );
}
