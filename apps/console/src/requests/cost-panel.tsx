import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { NONE, count, exactUsd, plural } from '../format/numbers';
import { serverOf } from '../mcp/ledger-names';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { Table } from '../components/table';

type Line = Schemas['CostLine'];

/** Labels for the cost items whose names need more than their underscores replaced. */
const ITEMS: ReadonlyMap<string, string> = new Map([
  ['cache_write_hour', 'Cache write, 1 hour'],
  ['request', 'Request fee'],
  ['provider_charge', 'Charge stated by the provider'],
  ['other', 'Other rates'],
]);

function nameOf({ item, model }: Line): string {
  const words = item.includes(':') ? item.replace(':', ' ') : item.replaceAll('_', ' ');
  const name = ITEMS.get(item) ?? words.charAt(0).toUpperCase() + words.slice(1);
  return model === undefined ? name : `${name} (${model})`;
}

function rateOf({ usd_per_million, unpriced }: Line): string {
  if (!unpriced) return exactUsd(usd_per_million);
  return usd_per_million === null ? 'No rate' : `No rate; ${exactUsd(usd_per_million)} assumed`;
}

function perCall({ usd_per_million }: Line): string {
  return exactUsd(usd_per_million && usd_per_million / 1e6);
}

function costOf({ usd_per_million, unpriced, cost_usd }: Line): string {
  return unpriced && usd_per_million === null ? NONE : exactUsd(cost_usd, true);
}

export function CostPanel({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { id, cache, saved_usd, saved_tokens } = request;
  const query = useQuery({
    queryKey: ['cost', id],
    queryFn: () => dataOf(api.GET('/admin/v1/requests/{id}/cost', { params: { path: { id } } })),
  });
  const nothing = request.usage_unmeasured ? (
    <Empty title="The cost is not known">This was a raw call, whose usage cannot be measured.</Empty>
  ) : (
    <Empty
      title={request.endpoint === 'mcp' ? 'Nothing was charged for this call' : 'No provider billed for this request'}
    >
      {cache === 'hit' &&
        `The cache saved ${plural(saved_tokens ?? 0, 'token')}${saved_usd === null ? '' : ` and ${exactUsd(saved_usd)}`}.`}
    </Empty>
  );
  return (
    <Panel title="How the cost was reached" flush>
      <QueryView query={query}>
        {({ charges }) =>
          charges.length === 0 ? nothing : charges.map((charge) => <Charge key={charge.attempt} charge={charge} />)
        }
      </QueryView>
    </Panel>
  );
}

function Charge({ charge }: { readonly charge: Schemas['Charge'] }): ReactNode {
  const { attempt, provider, model, lines, cost_usd, partial_cost_usd, price_version, usage_estimated } = charge;
  const unpriced = [...new Set(lines?.filter((line) => line.unpriced).map(nameOf))];
  const server = serverOf(provider);
  const whyNoLines =
    server !== undefined
      ? 'Nothing was charged for this call.'
      : cost_usd === null
        ? 'This model has no price.'
        : 'The price has changed since, so its rates cannot be shown.';
  return (
    <div>
      {lines !== null && (
        <Table
          label={`Cost of attempt ${attempt}`}
          rows={lines}
          columns={[
            { title: 'Item', cell: nameOf },
            { title: 'Used', numeric: true, cell: ({ quantity }) => count(quantity) },
            server === undefined
              ? { title: 'Per million', numeric: true, cell: rateOf }
              : { title: 'Per call', numeric: true, cell: perCall },
            { title: 'Cost', numeric: true, cell: costOf },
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
          <p className="strong">
            {server === undefined
              ? `Attempt ${attempt}, ${model} at ${provider}`
              : `${model} at the MCP server ${server}`}
          </p>
          <p className="dim small">
            {[
              lines === null && whyNoLines,
              unpriced.length > 0 && `The full cost is not known. There is no rate for: ${unpriced.join(', ')}.`,
              price_version && price_version !== 'provider' && `Prices from ${price_version}.`,
              usage_estimated &&
                (server === undefined
                  ? 'The usage is an estimate.'
                  : 'The server did not respond, but may have run the call.'),
            ]
              .filter(Boolean)
              .join(' ')}
          </p>
        </div>
        <span className="strong">
          {partial_cost_usd === null ? exactUsd(cost_usd, true) : `${exactUsd(partial_cost_usd, true)} counted`}
        </span>
      </Group>
    </div>
  );
}
