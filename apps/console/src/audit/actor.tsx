import type { ReactNode } from 'react';
import { Truncated } from '../components/indicators';
import { useKeyName } from '../keys/key-names';

export function Actor({ id }: { readonly id: string }): ReactNode {
  const name = useKeyName(id);
  return <Truncated>{name === undefined ? id : `${name} (${id})`}</Truncated>;
}
