import { useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { FormDialog } from '../components/dialog';
import { SelectField } from '../input/choice-fields';
import { SecretDialog } from './secret-dialog';

const GRACE_PERIODS = Object.entries({
  '0s': 'At once',
  '1h': 'In an hour',
  '24h': 'In 24 hours',
  '7d': 'In 7 days',
  '30d': 'In 30 days',
});

export function RotateKey({
  of: { id, name },
  onClose,
}: {
  readonly of: Schemas['KeyView'];
  readonly onClose: () => void;
}): ReactNode {
  const [grace, setGrace] = useState('24h');
  const rotate = useAction(
    () =>
      dataOf(api.POST('/admin/v1/keys/{id}/rotate', { params: { path: { id } }, body: { grace } })).finally(refresh),
    { once: true },
  );
  if (rotate.data) return <SecretDialog of={rotate.data} onClose={onClose} />;
  return (
    <FormDialog title={`Rotate ${name}`} submitLabel="Rotate key" action={rotate} onClose={onClose}>
      <p>The key gets a new secret, and keeps its id, its limits and its spend.</p>
      <SelectField
        label="The old secret stops working"
        description="Secrets from earlier rotations keep their own deadlines, up to 5 at a time. “At once” ends them all."
        data-autofocus
        data={GRACE_PERIODS.map(([value, label]) => ({ value, label }))}
        value={grace}
        onChange={setGrace}
      />
    </FormDialog>
  );
}
