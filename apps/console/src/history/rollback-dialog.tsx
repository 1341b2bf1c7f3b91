import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, hasCode } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { Dialog, FormDialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { Loading } from '../components/states';
import { EntryChanges } from './entry-changes';

interface Props {
  readonly version: number;
  readonly onClose: () => void;
}

/** Shows a dry run, and then makes exactly the rollback that it showed. */
export function RollbackDialog({ version, onClose }: Props): ReactNode {
  const preview = useQuery({
    queryKey: ['rollback', version],
    queryFn: () => dataOf(api.POST('/admin/v1/catalog/rollbacks', { body: { version, dry_run: true } })),
    // The preview must not change unnoticed while it is being read.
    staleTime: Infinity,
    gcTime: 0,
  });
  const action = useAction(async () => {
    try {
      await api.POST('/admin/v1/catalog/rollbacks', { body: { version, if_version: preview.data?.version } });
    } catch (error) {
      if (!hasCode(error, 'version_conflict')) throw error;
      await preview.refetch();
      throw new Error('Nothing was rolled back, because someone has just made a change. Check the new preview.', {
        cause: error,
      });
    }
    onClose();
    refresh();
  });
  const dialog = { title: `Roll back to version ${version}`, size: 560, onClose };
  const changes = preview.data?.changes;
  if (preview.error)
    return (
      <Dialog {...dialog}>
        <Notice tone="bad">This rollback cannot be made. {preview.error.message}</Notice>
      </Dialog>
    );
  if (!changes?.length)
    return (
      <Dialog {...dialog}>
        {changes ? <p>The providers, models and MCP servers are already as they were in this version.</p> : <Loading />}
      </Dialog>
    );
  return (
    <FormDialog {...dialog} submitLabel="Roll back" danger action={action}>
      <p>
        This makes a new version with these changes, on every replica. Providers get back the credentials that they had
        then. Drains stay as they are.
      </p>
      <EntryChanges changes={changes} />
    </FormDialog>
  );
}
