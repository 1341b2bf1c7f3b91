import type { ReactNode } from 'react';
import { api, hasStatus } from '../api/client';
import { queryClient } from '../api/query-client';
import { useAction } from '../api/use-action';
import { RowButton } from '../components/buttons';

interface Props {
  readonly provider: string;
  /** The provider's name for the model. Without it, the whole provider is meant. */
  readonly model?: string;
  readonly isDrained: boolean;
  readonly label?: string;
}

/** Drains or undrains at once, with no question, because it is used during an incident and is easily undone. */
export function DrainButton({ provider, model, isDrained, label }: Props): ReactNode {
  const action = useAction(async () => {
    const target = { provider, model };
    if (!isDrained) await api.POST('/admin/v1/drains', { body: target });
    else await api.DELETE('/admin/v1/drains', { params: { query: target } }).catch(unlessGone);
    await queryClient.invalidateQueries();
  });
  const verb = label ?? (isDrained ? 'Undrain' : 'Drain');
  return (
    <>
      <RowButton of={model ? `${model} at ${provider}` : provider} isBusy={action.isPending} onClick={action.mutate}>
        {verb}
      </RowButton>
      {action.error && (
        <p role="alert" className="small wrap" style={{ color: 'var(--bad)' }}>
          {verb} failed. {action.error.message}
        </p>
      )}
    </>
  );
}

/** Someone else may have removed the drain already. */
function unlessGone(error: Error): void {
  if (!hasStatus(error, 404)) throw error;
}
