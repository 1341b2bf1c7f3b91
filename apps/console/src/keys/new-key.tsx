import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { KeyForm } from './key-form';
import { SecretDialog } from './secret-dialog';

export function NewKey({
  team,
  onClose,
}: {
  readonly team: string | undefined;
  readonly onClose: () => void;
}): ReactNode {
  const [created, setCreated] = useState<Schemas['KeyWithSecret']>();
  return created ? (
    <SecretDialog of={created} onClose={onClose} />
  ) : (
    <KeyForm team={team} onCreated={setCreated} onClose={onClose} />
  );
}
