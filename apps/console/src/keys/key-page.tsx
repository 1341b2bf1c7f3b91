import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { GrantStatus, ReadOnly } from '../grants/grant-columns';
import { GrantPanel } from '../grants/grant-panel';
import { RecentUsage } from '../grants/recent-usage';
import { Page } from '../parts/page';
import { Loaded } from '../parts/states';
import { useMe, type Me } from '../sign-in/me';
import { KeyFacts } from './key-facts';
import { KeyForm } from './key-form';
import { RevokeKey } from './revoke-key';
import { RotateKey } from './rotate-key';

export function KeyPage(): ReactNode {
  const { id = '' } = useParams();
  const me = useMe();
  const [dialog, setDialog] = useState<'Edit' | 'Rotate' | 'Revoke'>();
  const close = (): void => setDialog(undefined);
  const query = useQuery({
    queryKey: ['key', id],
    queryFn: () => dataOf(api.GET('/admin/v1/keys/{id}', { params: { path: { id } } })),
  });
  const key = query.data;
  const badges = key && (
    <>
      <GrantStatus grant={key} />
      <ReadOnly grant={key} />
    </>
  );
  const actions = key && (
    <>
      <Button component={Link} to={pathWith('/requests', { key_id: id })} variant="default">
        Its requests
      </Button>
      {mayChange(me, key) &&
        (['Edit', 'Rotate', 'Revoke'] as const).map((verb) => (
          <Button
            key={verb}
            variant="default"
            c={verb === 'Revoke' ? 'var(--bad)' : undefined}
            onClick={() => setDialog(verb)}
          >
            {verb}
          </Button>
        ))}
    </>
  );
  return (
    <Page title={key?.name ?? 'Key'} parent={{ title: 'Keys', to: '/keys' }} badges={badges} actions={actions}>
      <Loaded query={query}>
        {(shown) => (
          <>
            <div className="grid pair">
              <KeyFacts of={shown} />
              <GrantPanel grant={shown} within={shown.team} />
            </div>
            <RecentUsage of={{ key_id: id }} />
            {dialog === 'Edit' && <KeyForm old={shown} onClose={close} />}
            {dialog === 'Rotate' && <RotateKey of={shown} onClose={close} />}
            {dialog === 'Revoke' && <RevokeKey of={shown} onClose={close} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The API decides. This only leaves out buttons that it would refuse. */
function mayChange({ role }: Me, key: Schemas['KeyView']): boolean {
  if (key.source === 'config' || key.status === 'revoked') return false;
  return role === 'admin' || (role === 'team_admin' && key.role === null && key.raw_providers.length === 0);
}
