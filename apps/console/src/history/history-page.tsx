import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { saveFile } from '../api/save-file';
import { useAction } from '../api/use-action';
import { usePaged } from '../api/use-paged';
import { Actor } from '../audit/actor';
import { RowButton } from '../components/buttons';
import { Notice, Tag } from '../components/indicators';
import { Page } from '../components/page';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { fullTime, shortTime } from '../format/times';
import { EntryChanges } from './entry-changes';
import { RollbackDialog } from './rollback-dialog';

export function HistoryPage(): ReactNode {
  const [chosen, setChosen] = useState<number>();
  const query = usePaged(['versions'], (cursor) =>
    api.GET('/admin/v1/catalog/versions', { params: { query: { cursor, limit: 25 } } }),
  );
  const exporting = useAction(async () =>
    saveFile(await dataOf(api.GET('/admin/v1/catalog/export', { parseAs: 'blob' })), 'sluice-catalog.yaml'),
  );
  const newest = query.data?.[0]?.version;
  const actions = (
    <Button variant="default" aria-busy={exporting.isPending} onClick={exporting.mutate}>
      Export YAML
    </Button>
  );
  return (
    <Page title="History" actions={actions}>
      {exporting.error && <Notice tone="bad">{exporting.error.message}</Notice>}
      <Panel flush>
        <PagedTable
          label="Versions"
          stackOnPhone
          query={query}
          empty={
            <Empty title="Nothing has been stored yet">
              Each change to a stored provider, model or MCP server, and each drain, is listed here.
            </Empty>
          }
          keyOf={({ version }) => version}
          columns={[
            { title: 'Version', cell: ({ version }) => version },
            { title: 'Time', cell: ({ time }) => <time title={fullTime(time)}>{shortTime(time)}</time> },
            { title: 'Who', cell: ({ actor }) => <Actor id={actor} /> },
            {
              title: 'Rollback',
              cell: ({ version }) =>
                version === newest ? (
                  <Tag tone="good">current</Tag>
                ) : (
                  <RowButton onClick={() => setChosen(version)}>{`Roll back to version ${version}`}</RowButton>
                ),
            },
            { title: 'Changes', width: '52%', cell: (version) => <Summary version={version} /> },
          ]}
        />
      </Panel>
      <p className="dim small">
        The last 1,000 versions are kept. Changes to the config file are not listed. The export has no credentials.
      </p>
      {chosen !== undefined && <RollbackDialog version={chosen} onClose={() => setChosen(undefined)} />}
    </Page>
  );
}

function Summary({ version: { action, changes } }: { readonly version: Schemas['VersionView'] }): ReactNode {
  const restored = /^rollback to (\d+)$/.exec(action)?.[1];
  if (action === 'encryption.rotate') return <p className="wrap">Encrypted the credentials with a new key</p>;
  return (
    <>
      {restored && <p className="strong">Rolled back to version {restored}</p>}
      <EntryChanges changes={changes} />
    </>
  );
}
