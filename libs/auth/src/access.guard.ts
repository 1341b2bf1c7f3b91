import { Injectable, SetMetadata, type CanActivate, type CustomDecorator, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { SessionRole } from '@sluice/config';
import { forbidden } from '@sluice/core';
import type { FastifyRequest } from 'fastify';
import { Authenticator } from './authenticator';
import { withGoogleKey } from './google-key';
import type { Principal } from './principal';
import { SessionAuthenticator } from './session-authenticator';

export type AuthenticatedRequest = FastifyRequest & { principal?: Principal };

/** The minimum that a route requires: nothing, any valid key, or a role. `writer` is any role but `viewer`. */
export type AccessLevel = 'open' | 'key' | 'writer' | SessionRole;

export const ACCESS = 'sluice:access';

const RANKS: Readonly<Record<AccessLevel, number>> = {
  open: 0,
  key: 1,
  member: 2,
  writer: 2,
  viewer: 3,
  team_admin: 4,
  admin: 5,
};

export function Access(level: AccessLevel): CustomDecorator {
  return SetMetadata(ACCESS, level);
}

/** Guards every controller. A route that declares no `Access` refuses every request. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
    private readonly sessions: SessionAuthenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const level = this.reflector.get<AccessLevel | undefined>(ACCESS, context.getHandler());
    if (level === undefined) return false;
    if (level === 'open') return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const sessionPrincipal =
      level === 'key' ? undefined : this.sessions.identify?.(context.switchToHttp().getResponse());
    const principal = (request.principal = await (sessionPrincipal ??
      this.authenticator.authenticate(withGoogleKey(request))));
    principal.checkBlocked();
    const isReadOnly = level === 'writer' && principal.role === 'viewer';
    if (RANKS[principal.role ?? 'key'] >= RANKS[level] && !isReadOnly) return true;
    const has = principal.role === undefined ? 'no role' : `the role ${principal.role}`;
    throw forbidden('role_required', `This route needs ${neededRole(level)}, and this key has ${has}.`);
  }
}

/** Only a person who has signed in can be a member, so the holder of a key is told of a role that a key can have. */
function neededRole(level: AccessLevel): string {
  if (level === 'writer') return 'the role admin, team_admin or member';
  return `at least the role ${level === 'member' ? 'viewer' : level}`;
}
