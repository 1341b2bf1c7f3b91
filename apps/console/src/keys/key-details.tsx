import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { fullTime } from '../format/times';
import { AccountLink } from '../policies/account-link';
import { AccountDetails } from '../policies/account-page';
import { UserLink } from '../users/user-name';
import { Tags } from '../components/indicators';
import { ROLE_NAMES, mayOpen, useMe } from '../sign-in/me';

export function KeyDetails({ of: key }: { readonly of: Schemas['KeyView'] }): ReactNode {
  const { team, user, hint, role, old_keys_expire_at: graceEnds } = key;
  const isInGrace = graceEnds.length > 0 && key.revoked_at === null;
  const audit = pathWith('/audit', { target: key.id });
  const hasAudit = mayOpen(useMe(), audit) && key.source === 'api';
  return (
    <AccountDetails
      account={key}
      of={{
        Id: <code>{key.id}</code>,
        Secret: hint && <code>sk-sluice-…{hint}</code>,
        'Old secret':
          isInGrace && `Works until ${graceEnds.map((time) => fullTime(time)).join('; an older one until ')}`,
        Team: team ? <AccountLink kind="team" id={team} /> : 'None',
        User: user && <UserLink id={user} />,
        Role: role && ROLE_NAMES[role],
        'Raw routes': key.raw_providers.length > 0 && <Tags names={key.raw_providers} />,
        Expires: key.expires_at ? fullTime(key.expires_at) : 'Never',
        'Last used': key.last_used_on ? `${key.last_used_on} (the day in UTC)` : 'Never',
        Revoked: key.revoked_at && fullTime(key.revoked_at),
        Changes: hasAudit && (
          <Link className="link" to={audit}>
            Show the audit trail
          </Link>
        ),
      }}
    />
  );
}
