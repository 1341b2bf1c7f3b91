import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { DrainsPanel } from '../catalog/drains-panel';
import { TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { NewButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { ShowMore } from '../components/table';
import { shortTime } from '../format/times';
import { useMe } from '../sign-in/me';
import { ModelForm } from './model-form';
import { ModelPanel } from './model-panel';
import { useTargetErrors } from './target-errors';

const PARAMETERS = ['search', 'dialog', 'provider'] as const;
const PAGE_SIZE = 50;
const REFRESH_MS = 5000;

export function ModelsPage(): ReactNode {
  const [{ search = '', dialog, provider }, setUrl] = useUrlState(PARAMETERS);
  const [edited, setEdited] = useState<Schemas['ModelView']>();
  const [shown, setShown] = useState(PAGE_SIZE);
  const isAdmin = useMe().role === 'admin';
  const query = useModels(REFRESH_MS);
  const errorsQuery = useTargetErrors(REFRESH_MS);
  const errors = errorsQuery.isError ? undefined : errorsQuery.data;
  const matches = ({ name, aliases, targets }: Schemas['ModelView']): boolean =>
    [name, ...aliases, ...targets.flatMap(({ provider, model }) => [provider, model])]
      .join(' ')
      .toLowerCase()
      .includes(search.toLowerCase());
  const actions = (
    <>
      <TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
      {isAdmin && <NewButton onClick={() => setUrl({ dialog: 'new' })}>Add a model</NewButton>}
    </>
  );
  const none = isAdmin ? 'There are no models yet' : 'Your team may use no model';
  return (
    <Page title="Models" actions={actions}>
      {errorsQuery.error && <Notice tone="warn">Recent errors are unknown. {errorsQuery.error.message}</Notice>}
      <UrlCheck names={PARAMETERS}>
        <QueryView query={{ ...query, data: query.data?.filter(matches) }}>
          {(models) =>
            models.length > 0 ? (
              <>
                {models.slice(0, shown).map((model) => (
                  <ModelPanel key={model.name} model={model} errors={errors} onEdit={setEdited} />
                ))}
                {models.length > shown && <ShowMore onClick={() => setShown(shown + PAGE_SIZE)} />}
                <p className="dim small">
                  {errors &&
                    `Recent errors are the failed attempts since ${shortTime(errors.from)}, on every replica, among the requests that you may see. `}
                  Prices are for a million tokens. A drained target gets no new requests, from any model that has it.
                  Breakers, times and queues are those of the replica that responded. A failure counts as a slow
                  response.
                </p>
              </>
            ) : (
              <Panel>
                <Empty title={search ? 'No model matches' : none} />
              </Panel>
            )
          }
        </QueryView>
      </UrlCheck>
      <DrainsPanel />
      {edited && <ModelForm existing={edited} onClose={() => setEdited(undefined)} />}
      {isAdmin && dialog === 'new' && (
        <ModelForm provider={provider} onClose={() => setUrl({ dialog: undefined, provider: undefined })} />
      )}
    </Page>
  );
}
