import { Stack, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { RowButton } from '../components/buttons';
import { Tag, Truncated } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { NONE, count, exactUsd } from '../format/numbers';
import { TextField } from '../input/text-field';
import { TestNotice } from './health';
import { useHealth, type Server } from './queries';

type Tool = Schemas['McpToolView'];

const SEARCH_FROM = 20;

export function ToolsPanel({ server }: { readonly server: Server }): ReactNode {
  const query = useHealth(server);
  const [search, setSearch] = useState('');
  const again = (
    <RowButton isBusy={query.isFetching} onClick={() => query.isFetching || void query.refetch()}>
      {query.isFetching ? 'Testing' : 'Test again'}
    </RowButton>
  );
  return (
    <Panel title="Tools" aside={again} flush>
      <QueryView query={query}>
        {(result) => {
          const all = result.tools ?? [];
          const found = all.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
          return (
            <>
              <Stack gap={8} p="md">
                <TestNotice result={result} />
                {all.length < (result.tool_count ?? 0) && (
                  <p className="dim small">Only the first {count(all.length)} are shown.</p>
                )}
                {(all.length >= SEARCH_FROM || search !== '') && (
                  <TextField aria-label="Find a tool" placeholder="Find a tool" value={search} onChange={setSearch} />
                )}
                {all.length > 0 && found.length === 0 && <p className="dim">No tool has such a name.</p>}
              </Stack>
              {found.length > 0 && <ToolTable tools={found} />}
            </>
          );
        }}
      </QueryView>
    </Panel>
  );
}

function ToolTable({ tools }: { readonly tools: readonly Tool[] }): ReactNode {
  return (
    <LongTable
      label="Tools"
      stackOnPhone
      rows={tools}
      columns={[
        { title: 'Name', cell: ({ name }) => <Truncated>{name}</Truncated> },
        {
          title: 'Description',
          width: '55%',
          cell: ({ description }) => (
            <Text inherit className="wrap" lineClamp={3} title={description ?? undefined}>
              {description || NONE}
            </Text>
          ),
        },
        { title: 'Offered', cell: ({ hidden }) => (hidden ? <Tag tone="warn">hidden</Tag> : 'Yes') },
        { title: 'Price', numeric: true, cell: ({ price_usd }) => (price_usd === 0 ? 'Free' : exactUsd(price_usd)) },
      ]}
    />
  );
}
