import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { accountPath, type Kind } from './kinds';

interface Props {
  readonly kind: Kind;
  readonly id: string;
  readonly team?: string | null;
  /** The link's text. The default is the id. */
  readonly children?: ReactNode;
}

export function AccountLink({ kind, id, team, children = id }: Props): ReactNode {
  return (
    <Link className="link" to={accountPath(kind, id, team)}>
      {children}
    </Link>
  );
}
