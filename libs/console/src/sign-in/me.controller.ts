import { Body, Controller, Get, Header, Patch, Req, UsePipes } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { InputPipe } from '@sluice/admin';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { forbidden, invalidRequest } from '@sluice/core';
import { toMe } from './me-view';
import { isSameRole } from './roles';
import { SessionRepository } from './session.repository';
import { SeatChoice, type MeView } from './sign-in.dto';
import { Sessions } from './sessions';

@Controller('admin/v1/me')
@UsePipes(InputPipe)
export class MeController {
  constructor(
    private readonly sessions: Sessions,
    private readonly repository: SessionRepository,
  ) {}

  /** Show the current principal */
  @Get()
  @Access('member')
  @Header('cache-control', 'no-store')
  show(@CurrentPrincipal() principal: Principal, @Req() request: FastifyRequest): MeView {
    const session = this.sessions.of(request);
    if (session !== undefined) return toMe(session);
    const { keyId: id, keyName: name = id, role = 'viewer', confinedTo: team = null } = principal;
    return {
      id,
      name,
      method: 'key',
      role,
      team,
      seats: [{ role, team }],
      user: null,
      csrf_token: null,
      expires_at: null,
    };
  }

  /** Switch the session to another of its roles */
  @Patch()
  @Access('member')
  @Header('cache-control', 'no-store')
  async update(@Req() request: FastifyRequest, @Body() choice: SeatChoice): Promise<MeView> {
    const session = this.sessions.of(request);
    if (session === undefined)
      throw invalidRequest('not_signed_in', 'A key has one role. Only a console session can switch roles.');
    const activeRole = session.availableRoles.find(isSameRole({ role: choice.role, team: choice.team ?? null }));
    if (activeRole === undefined) throw forbidden('no_access', 'None of your groups gives that role.');
    await this.repository.setRole(session.row.hash, activeRole);
    return toMe({ ...session, activeRole });
  }
}
