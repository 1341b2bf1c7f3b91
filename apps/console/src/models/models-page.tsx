import { Button, Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { Tag } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { TargetTable } from './target-table';
import { TestCall } from './test-call';

export function ModelsPage(): ReactNode {
  const [{ search = '' }, setUrl] = useUrlState(['search']);
  const query = useModels(5000);
  const matches = ({ name, aliases, targets }: Schemas['ModelView']): boolean =>
    [name, ...aliases, ...targets.flatMap(({ provider, model }) => [provider, model])]
      .join(' ')
      .toLowerCase()
      .includes(search.toLowerCase());
  return (
    <Page
      title="Models"
      actions={<TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />}
    >
      <UrlCheck names={['search']}>
        <QueryView query={query}>
          {(models) =>
            models.some(matches) ? (
              <>
                {models.filter(matches).map((model) => (
                  <Model key={model.name} model={model} />
                ))}
                <p className="dim small">
                  Models are set in the config. Prices are for a million tokens. Breakers, times and queues are those of
                  the replica that responded. A failure counts as a slow response.
                </p>
              </>
            ) : (
              <Panel>
                <Empty title={search ? 'No model matches' : 'Your team may use no model'} />
              </Panel>
            )
          }
        </QueryView>
      </UrlCheck>
    </Page>
  );
}

function Model({ model }: { readonly model: Schemas['ModelView'] }): ReactNode {
  const { name, aliases, strategy, fallbacks, targets } = model;
  const [isTesting, setTesting] = useState(false);
  const mayCall = useMe().role !== 'viewer';
  const notes = [
    aliases.length > 0 && `Also ${aliases.join(', ')}`,
    fallbacks.length > 0 && `Falls back to ${fallbacks.join(', ')}`,
  ];
  const aside = (
    <Group gap={8} flex={1}>
      {targets.length > 1 && <Tag>{strategy}</Tag>}
      <span className="dim small wrap">{notes.filter(Boolean).join(' · ')}</span>
      {mayCall && (
        <Button
          ml="auto"
          size="compact-xs"
          h={24}
          px={10}
          variant="default"
          aria-label={`Test ${name}`}
          onClick={() => setTesting(true)}
        >
          Test
        </Button>
      )}
    </Group>
  );
  return (
    <Panel title={name} aside={aside} flush>
      <TargetTable model={model} />
      {isTesting && <TestCall name={name} onClose={() => setTesting(false)} />}
    </Panel>
  );
}
