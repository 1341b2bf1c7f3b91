import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { refresh } from '../api/query-client';
import { FormDialog } from '../components/dialog';

export function DeleteTeam({ name, onClose }: { readonly name: string; readonly onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const remove = useMutation({
    mutationFn: () => api.DELETE('/admin/v1/teams/{name}', { params: { path: { name } } }),
    onSuccess: async () => (await navigate('/teams'), refresh()),
  });
  return (
    <FormDialog title={`Delete ${name}`} submitLabel="Delete team" danger action={remove} onClose={onClose}>
      <p>The team's keys must be revoked or moved first. Its usage stays in the ledger.</p>
    </FormDialog>
  );
}
