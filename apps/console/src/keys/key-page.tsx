import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { AccountStatus, ReadOnly } from '../policies/policy-columns';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { Page } from '../components/page';
import { QueryView } from '../components/states';
import { useMe, type Me } from '../sign-in/me';
import { KeyDetails } from './key-details';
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
      <AccountStatus account={key} />
      <ReadOnly account={key} />
    </>
  );
  const actions = key && (
    <>
      <Button component={Link} to={pathWith('/requests', { key_id: id })} variant="default">
        Its requests
      </Button>
      {mayChange(me, key) &&
        (['Edit', 'Rotate', 'Revoke'] as const).map((action) => (
          <Button
            key={action}
            variant="default"
            c={action === 'Revoke' ? 'var(--bad)' : undefined}
            onClick={() => setDialog(action)}
          >
            {action}
          </Button>
        ))}
    </>
  );
  return (
    <Page title={key?.name ?? 'Key'} parent={{ title: 'Keys', to: '/keys' }} badges={badges} actions={actions}>
      <QueryView query={query}>
        {(shown) => (
          <>
            <div className="grid pair">
              <KeyDetails of={shown} />
              <PolicyPanel account={shown} parentTeam={shown.team} />
            </div>
            <RecentUsage of={{ key_id: id }} />
            {dialog === 'Edit' && <KeyForm existing={shown} onClose={close} />}
            {dialog === 'Rotate' && <RotateKey of={shown} onClose={close} />}
            {dialog === 'Revoke' && <RevokeKey of={shown} onClose={close} />}
          </>
        )}
      </QueryView>
    </Page>
  );
}

/** True if the user may change the key. The API enforces the rule, and this only hides buttons that would fail. */
function mayChange({ role }: Me, key: Schemas['KeyView']): boolean {
  if (key.source === 'config' || key.status === 'revoked') return false;
  return role === 'admin' || (role === 'team_admin' && key.role === null && key.raw_providers.length === 0);
}
