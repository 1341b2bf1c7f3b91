import type { FastifyRequest } from 'fastify';
import { conflict, header } from '@sluice/core';
import type { OwnUser, Seat } from './sign-in.dto';

/**
 * Throws a 409 if the request says which role its page shows, and the session has another. All of a browser's tabs
 * share one session, so any of them can change the role of the others.
 */
export function checkShownRole({ headers }: FastifyRequest, { role, team }: Seat, user: OwnUser | null): void {
  const shown = header(headers, 'x-sluice-role');
  if (shown === undefined) return;
  // A member's page names the team in each call. If it shows none, the call must not fall to a team that was joined since.
  const scope = role === 'member' && user?.teams.length ? '*' : team;
  if (shown !== (scope === null ? role : `${role} ${scope}`))
    throw conflict(
      'role_changed',
      'Nothing was done, because your role or your team has changed since this page was loaded. Reload the page.',
    );
}
