import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { mayOpen, useMe } from '../sign-in/me';
import { accountPath, type Kind } from './kinds';

interface Props {
  readonly kind: Kind;
  readonly id: string;
  readonly team?: string | null;
  /** The link's text. The default is the id. */
  readonly children?: ReactNode;
}

/** A link to an account's page, or plain text if the current role has no such page. */
export function AccountLink({ kind, id, team, children = id }: Props): ReactNode {
  const path = accountPath(kind, id, team);
  if (!mayOpen(useMe(), path)) return children;
  return (
    <Link className="link" to={path}>
      {children}
    </Link>
  );
}
