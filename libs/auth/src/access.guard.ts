import { Injectable, SetMetadata, type CanActivate, type CustomDecorator, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Role } from '@sluice/config';
import type { FastifyRequest } from 'fastify';
import { Authenticator } from './authenticator';
import { forbidden, type Principal } from './principal';
import { People } from './people';

export type AuthenticatedRequest = FastifyRequest & { caller?: Principal };

/** The least that a route needs: nothing, any valid key, or a role. */
export type AccessLevel = 'open' | 'key' | Role;

export const ACCESS = 'sluice:access';

const RANKS: Readonly<Record<AccessLevel, number>> = { open: 0, key: 1, viewer: 2, team_admin: 3, admin: 4 };

export function Access(level: AccessLevel): CustomDecorator {
  return SetMetadata(ACCESS, level);
}

/** Guards every controller. A route that declares no `Access` is closed to all. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
    private readonly people: People,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const level = this.reflector.get<AccessLevel | undefined>(ACCESS, context.getHandler());
    if (level === undefined) return false;
    if (level === 'open') return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const person = level === 'key' ? undefined : this.people.identify?.(context.switchToHttp().getResponse());
    const caller = (request.caller = await (person ?? this.authenticator.authenticate(request.headers)));
    caller.checkBlocked();
    if (RANKS[caller.role ?? 'key'] >= RANKS[level]) return true;
    const has = caller.role === undefined ? 'no role' : `the role ${caller.role}`;
    throw forbidden('role_required', `This route needs at least the role ${level}, and this key has ${has}.`);
  }
}
