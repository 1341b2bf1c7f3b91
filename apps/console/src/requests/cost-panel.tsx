import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { NONE, count, exactUsd, plural } from '../format/numbers';
import { Panel } from '../parts/panel';
import { Empty, Loaded } from '../parts/states';
import { Table } from '../parts/table';

const ITEMS: Readonly<Record<Schemas['CostLine']['item'], string>> = {
  input: 'Input',
  cache_read: 'Cache read',
  cache_write: 'Cache write',
  output: 'Output',
  reasoning: 'Reasoning',
  images: 'Images',
  seconds: 'Seconds',
  characters: 'Characters',
  request: 'Request fee',
  other: 'Other rates',
};

export function CostPanel({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { id, cache, saved_usd, saved_tokens } = request;
  const query = useQuery({
    queryKey: ['cost', id],
    queryFn: () => dataOf(api.GET('/admin/v1/requests/{id}/cost', { params: { path: { id } } })),
  });
  const nothing = request.usage_unmeasured ? (
    <Empty title="The cost is not known">It was a raw call, whose usage cannot be measured.</Empty>
  ) : (
    <Empty title="No provider billed for it">
      {cache === 'hit' &&
        `The cache saved ${plural(saved_tokens ?? 0, 'token')}${saved_usd === null ? '' : ` and ${exactUsd(saved_usd)}`}.`}
    </Empty>
  );
  return (
    <Panel title="How the cost was reached" flush>
      <Loaded query={query}>
        {({ charges }) =>
          charges.length === 0 ? nothing : charges.map((charge) => <Charge key={charge.attempt} charge={charge} />)
        }
      </Loaded>
    </Panel>
  );
}

function Charge({ charge }: { readonly charge: Schemas['Charge'] }): ReactNode {
  const { attempt, provider, model, lines, cost_usd, price_version, usage_estimated } = charge;
  const whyNoLines =
    cost_usd === null ? 'This model has no price.' : 'The price has changed since, so its rates cannot be shown.';
  return (
    <div>
      {lines !== null && (
        <Table
          label={`Cost of attempt ${attempt}`}
          rows={lines}
          columns={[
            { title: 'Item', cell: ({ item }) => ITEMS[item] },
            { title: 'Used', numeric: true, cell: ({ quantity }) => count(quantity) },
            { title: 'Per million', numeric: true, cell: ({ usd_per_million }) => exactUsd(usd_per_million) },
            { title: 'Cost', numeric: true, cell: (line) => exactUsd(line.cost_usd, true) },
          ]}
        />
      )}
      <Group
        justify="space-between"
        wrap="nowrap"
        align="start"
        px="md"
        py={8}
        style={{ borderTop: '1px solid var(--line)' }}
      >
        <div className="wrap">
          <p className="strong">{`Attempt ${attempt}, ${model} at ${provider}`}</p>
          <p className="dim small">
            {[
              lines === null && whyNoLines,
              price_version && `Prices from ${price_version}.`,
              usage_estimated && 'The usage is an estimate.',
            ]
              .filter(Boolean)
              .join(' ')}
          </p>
        </div>
        <span className="strong">{cost_usd === null ? NONE : exactUsd(cost_usd, true)}</span>
      </Group>
    </div>
  );
}
