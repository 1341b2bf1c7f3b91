import { useState, type ReactNode } from 'react';
import { api, hasCode, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { RowButton } from '../components/buttons';
import { ConfirmDialog } from '../components/confirm-dialog';
import { Tag } from '../components/indicators';

type Entry = Schemas['ModelView'] | Schemas['ProviderView'] | Schemas['McpServerView'];

const KINDS = {
  model: { route: '/admin/v1/models/{name}', warning: 'Requests for this model will fail on every replica.' },
  provider: {
    route: '/admin/v1/providers/{name}',
    warning: 'Its credentials stay in the history, encrypted, so revoke them at the provider.',
  },
  'MCP server': {
    route: '/admin/v1/mcp-servers/{name}',
    warning:
      'Calls to its tools will fail. Its credentials stay in the history, encrypted, so revoke them at the server.',
  },
} as const;

export type Noun = keyof typeof KINDS;

export function SourceTag({ entry }: { readonly entry: Entry }): ReactNode {
  return entry.source === 'config' ? <Tag>config, read-only</Tag> : <Tag tone="info">stored</Tag>;
}

interface Props<T extends Entry> {
  readonly noun: Noun;
  readonly entry: T;
  readonly onEdit: (entry: T) => void;
}

/** The buttons of a stored entry. If the config declares an entry with the same name, the stored one can only be deleted. */
export function EntryActions<T extends Entry>({ noun, entry, onEdit }: Props<T>): ReactNode {
  // The version is the one that was on the page when the button was pressed, whatever is fetched afterwards.
  const [deleting, setDeleting] = useState<number>();
  const { name, version, source } = entry;
  if (version === null) return null;
  const remove = async (): Promise<void> => {
    const params = { path: { name }, query: { if_version: deleting } };
    try {
      await api.DELETE(KINDS[noun].route, { params });
    } catch (error) {
      if (!hasCode(error, 'version_conflict')) throw error;
      refresh();
      throw new Error(`Someone else has just changed this ${noun}. Cancel, and look at it again.`, { cause: error });
    }
  };
  return (
    <>
      {source === 'database' && (
        <RowButton of={name} onClick={() => onEdit(entry)}>
          Edit
        </RowButton>
      )}
      <RowButton of={name} danger onClick={() => setDeleting(version)}>
        Delete
      </RowButton>
      {deleting !== undefined && (
        <ConfirmDialog
          title={`Delete ${name}`}
          submitLabel={`Delete ${noun}`}
          run={remove}
          onClose={() => setDeleting(undefined)}
        >
          {source === 'config'
            ? `This deletes only the stored ${noun}, which is not in use. The config's stays.`
            : KINDS[noun].warning}{' '}
          A rollback in History brings it back.
        </ConfirmDialog>
      )}
    </>
  );
}
