import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useParentLink } from './use-parent-link';

interface Props {
  readonly title: string;
  /** The list page that this page belongs to, which is shown as a breadcrumb. */
  readonly parent?: { readonly title: string; readonly to: string };
  readonly badges?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, parent, badges, actions, children }: Props): ReactNode {
  const linkTo = useParentLink();
  return (
    <>
      <title>{`${title} · Sluice`}</title>
      <div className="page-head">
        <Group gap={10}>
          {parent && (
            <Group gap={10} fz="lg" c="dimmed">
              <Link {...linkTo(parent.to)}>{parent.title}</Link>
              <span aria-hidden>/</span>
            </Group>
          )}
          <h1>{title}</h1>
          {badges}
        </Group>
        <Group gap={8}>{actions}</Group>
      </div>
      {children}
    </>
  );
}
