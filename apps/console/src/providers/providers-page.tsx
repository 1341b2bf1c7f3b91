import { Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { DrainButton } from '../catalog/drain-button';
import { DrainsPanel } from '../catalog/drains-panel';
import { EntryActions, SourceTag } from '../catalog/entry-actions';
import { useProviders, useProviderTypes } from '../catalog/queries';
import { NewButton } from '../components/buttons';
import { Notice, Status, Truncated } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { pathWith, useUrlState } from '../filters/use-url-state';
import { NONE, plural } from '../format/numbers';
import { ProviderForm } from './provider-form';

type Provider = Schemas['ProviderView'];

export function ProvidersPage(): ReactNode {
  const [{ dialog }, setUrl] = useUrlState(['dialog']);
  const [edited, setEdited] = useState<Provider>();
  const query = useProviders(5000);
  const types = useProviderTypes();
  const close = (): void => (edited ? setEdited(undefined) : setUrl({ dialog: undefined }));
  return (
    <Page title="Providers" actions={<NewButton onClick={() => setUrl({ dialog: 'new' })}>Add a provider</NewButton>}>
      {query.data?.map(
        ({ name, problem }) =>
          problem && (
            <Notice key={name} tone="warn">
              The stored provider {name} cannot be used: {problem}
            </Notice>
          ),
      )}
      <Panel flush>
        <QueryView query={query}>
          {(providers) =>
            providers.length === 0 ? (
              <Empty title="There are no providers yet">Add one, and then add a model that uses it.</Empty>
            ) : (
              <ProviderTable providers={providers} onEdit={setEdited} />
            )
          }
        </QueryView>
      </Panel>
      <DrainsPanel />
      <p className="dim small">
        What the config declares is read-only here, and can still be drained. A drained provider gets no new requests
        for its models.
      </p>
      {(edited !== undefined || dialog === 'new') && (
        <QueryView query={types}>{(all) => <ProviderForm existing={edited} types={all} onClose={close} />}</QueryView>
      )}
    </Page>
  );
}

interface TableProps {
  readonly providers: readonly Provider[];
  readonly onEdit: (provider: Provider) => void;
}

function ProviderTable({ providers, onEdit }: TableProps): ReactNode {
  return (
    <LongTable
      label="Providers"
      stackOnPhone
      rows={providers}
      keyOf={({ name }) => name}
      columns={[
        { title: 'Name', cell: ({ name }) => <Truncated>{name}</Truncated> },
        { title: 'Source', cell: (provider) => <SourceTag entry={provider} /> },
        { title: 'Type', cell: ({ type }) => type },
        { title: 'URL', cell: ({ base_url }) => <Truncated>{base_url ?? NONE}</Truncated> },
        { title: 'Models', cell: (provider) => <Models provider={provider} /> },
        { title: 'State', cell: (provider) => <State provider={provider} /> },
        {
          title: 'Actions',
          width: 190,
          cell: (provider) => (
            <Group gap={6} wrap="nowrap">
              {provider.base_url !== null && <DrainButton provider={provider.name} isDrained={provider.drained} />}
              <EntryActions noun="provider" entry={provider} onEdit={onEdit} />
            </Group>
          ),
        },
      ]}
    />
  );
}

function Models({ provider: { name, models, base_url } }: { readonly provider: Provider }): ReactNode {
  if (base_url === null) return NONE;
  const query = models.length === 0 ? { dialog: 'new', provider: name } : { search: name };
  return (
    <Link className="link" to={pathWith('/models', query)}>
      <Truncated>
        {models.length === 0 ? 'Add a model' : models.length > 3 ? plural(models.length, 'model') : models.join(', ')}
      </Truncated>
    </Link>
  );
}

function State({ provider: { base_url, drained } }: { readonly provider: Provider }): ReactNode {
  if (base_url === null) return <Status tone="bad">Not served</Status>;
  return drained ? <Status tone="warn">Drained</Status> : <Status tone="good">Active</Status>;
}
