import type { ReactNode } from 'react';
import { Truncated } from '../components/indicators';
import { useKeyName } from './key-names';

export function KeyName({ id }: { readonly id: string }): ReactNode {
  return <Truncated>{useKeyName(id) ?? (id.startsWith('login:') ? 'Terminal login' : id)}</Truncated>;
}
