import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client';
import { firstPages } from '../api/lists';
import { Truncated } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { startOf } from '../filters/ranges';
import { pathWith } from '../filters/use-url-state';
import { NONE, count, smallUsd } from '../format/numbers';
import type { Group } from '../usage/groups';
import { providerOf } from './ledger-names';

const RANGE = '30d';

/** Shows a server's calls by tool. The admin API counts only those that the current role may see. */
export function UsePanel({ server }: { readonly server: string }): ReactNode {
  const provider = providerOf(server);
  const query = useQuery({
    queryKey: ['mcp-use', server],
    queryFn: () => {
      const filter = { provider, group_by: 'target_model', from: startOf(RANGE) };
      return firstPages<Group>((page) => api.GET('/admin/v1/usage', { params: { query: { ...filter, ...page } } }));
    },
  });
  const link = (text: ReactNode, tool?: string | null, outcome?: 'error'): ReactNode => (
    <Link className="link" to={pathWith('/requests', { range: RANGE, provider, target_model: tool, outcome })}>
      {text}
    </Link>
  );
  return (
    <Panel title="Use in the last 30 days" aside={link('All requests')} flush>
      <QueryView query={query}>
        {({ items, isComplete }) =>
          items.length === 0 ? (
            <Empty title="No calls in the last 30 days" />
          ) : (
            <>
              <LongTable
                label="Calls by tool"
                rows={items.toSorted((a, b) => b.requests - a.requests)}
                columns={[
                  {
                    title: 'Tool',
                    cell: ({ target_model: tool }) => link(<Truncated>{tool ?? NONE}</Truncated>, tool),
                  },
                  { title: 'Calls', numeric: true, cell: ({ requests }) => count(requests) },
                  {
                    title: 'Errors',
                    numeric: true,
                    cell: ({ errors, target_model }) => (errors > 0 ? link(count(errors), target_model, 'error') : '0'),
                  },
                  { title: 'Cost', numeric: true, cell: ({ cost_usd }) => smallUsd(cost_usd) },
                ]}
              />
              {!isComplete && <p className="dim small panel-body">Only {count(items.length)} tools are listed.</p>}
            </>
          )
        }
      </QueryView>
    </Panel>
  );
}
