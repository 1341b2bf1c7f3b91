import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { FormDialog } from '../components/dialog';

export function RevokeKey({
  of: { id, name },
  onClose,
}: {
  readonly of: Schemas['KeyView'];
  readonly onClose: () => void;
}): ReactNode {
  const revoke = useMutation({
    mutationFn: () => api.DELETE('/admin/v1/keys/{id}', { params: { path: { id } } }),
    onSuccess: () => (refresh(), onClose()),
  });
  return (
    <FormDialog title={`Revoke ${name}`} submitLabel="Revoke key" danger action={revoke} onClose={onClose}>
      <p>The key's requests will be refused from now on. This cannot be undone. Its usage stays in the ledger.</p>
    </FormDialog>
  );
}
