import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { fullTime } from '../format/times';
import { DetailList } from '../components/details';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';
import { ROLE_NAMES } from '../sign-in/me';

export function KeyDetails({ of: key }: { readonly of: Schemas['KeyView'] }): ReactNode {
  const { team, hint, role, old_keys_expire_at: graceEnds } = key;
  const isInGrace = graceEnds.length > 0 && key.revoked_at === null;
  return (
    <Panel title="Details">
      <DetailList
        of={{
          Id: <code>{key.id}</code>,
          Secret: hint && <code>sk-sluice-…{hint}</code>,
          'Old secret':
            isInGrace && `Works until ${graceEnds.map((time) => fullTime(time)).join('; an older one until ')}`,
          Team: team ? (
            <Link className="link" to={`/teams/${encodeURIComponent(team)}`}>
              {team}
            </Link>
          ) : (
            'None'
          ),
          Role: role && ROLE_NAMES[role],
          'Raw routes': key.raw_providers.length > 0 && <Tags names={key.raw_providers} />,
          Source: key.source === 'config' && 'The config, and it can be changed only there',
          Created: key.created_at && fullTime(key.created_at),
          Expires: key.expires_at ? fullTime(key.expires_at) : 'Never',
          Revoked: key.revoked_at && fullTime(key.revoked_at),
          Metadata: Object.keys(key.metadata).length > 0 && <code>{JSON.stringify(key.metadata)}</code>,
        }}
      />
    </Panel>
  );
}
