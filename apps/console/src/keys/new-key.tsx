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
  const [made, setMade] = useState<Schemas['KeyWithSecret']>();
  return made ? (
    <SecretDialog of={made} onClose={onClose} />
  ) : (
    <KeyForm team={team} onCreated={setMade} onClose={onClose} />
  );
}
