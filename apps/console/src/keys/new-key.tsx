import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { KeyForm, type KeyOwners } from './key-form';
import { SecretDialog } from './secret-dialog';

export function NewKey(props: KeyOwners & { readonly onClose: () => void }): ReactNode {
  const [created, setCreated] = useState<Schemas['KeyWithSecret']>();
  return created ? (
    <SecretDialog of={created} onClose={props.onClose} />
  ) : (
    <KeyForm {...props} onCreated={setCreated} />
  );
}
