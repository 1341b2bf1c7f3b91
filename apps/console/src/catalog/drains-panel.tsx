import type { ReactNode } from 'react';
import { Notice, Truncated } from '../components/indicators';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { NONE } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { DrainButton } from './drain-button';
import { useDrains } from './queries';

/** Lists every drain for an admin, including one whose target has since been deleted. */
export function DrainsPanel(): ReactNode {
  const { data: list, error } = useDrains();
  if (list === undefined) return error && <Notice tone="bad">The drains could not be loaded. {error.message}</Notice>;
  if (list.data.length === 0) return null;
  const stranded = list.models_without_targets;
  return (
    <Panel title="Drains" flush>
      {stranded.length > 0 && (
        <div className="panel-body">
          <Notice tone="warn">
            No target is left for {stranded.join(', ')}. Requests fail unless a fallback serves them.
          </Notice>
        </div>
      )}
      <Table
        label="Drained targets"
        stackOnPhone
        rows={list.data}
        keyOf={({ provider, model }) => `${provider}/${model}`}
        columns={[
          { title: 'Provider', cell: ({ provider }) => <Truncated>{provider}</Truncated> },
          { title: 'Model', cell: ({ model }) => <Truncated>{model ?? 'All models'}</Truncated> },
          { title: 'Since', cell: ({ created_at: at }) => <time title={fullTime(at)}>{shortTime(at)}</time> },
          { title: 'Reason', cell: ({ reason }) => <span className="wrap">{reason ?? NONE}</span> },
          {
            title: 'Actions',
            width: 110,
            cell: ({ provider, model }) => <DrainButton provider={provider} model={model ?? undefined} isDrained />,
          },
        ]}
      />
    </Panel>
  );
}
