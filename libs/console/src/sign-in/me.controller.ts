import { Body, Controller, Get, Header, Patch, Req, UsePipes } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { InputPipe, Who } from '@sluice/admin';
import { Access, Principal } from '@sluice/auth';
import { forbidden, invalidRequest } from '@sluice/core';
import { toMe } from './me-view';
import { isSeat } from './seats';
import { SignInStore } from './sign-in-store';
import { SeatChoice, type MeView } from './sign-in.dto';
import { SignIns } from './sign-ins';

@Controller('admin/v1/me')
@UsePipes(InputPipe)
export class MeController {
  constructor(
    private readonly signIns: SignIns,
    private readonly store: SignInStore,
  ) {}

  /** Show who is calling */
  @Get()
  @Access('viewer')
  @Header('cache-control', 'no-store')
  show(@Who() caller: Principal, @Req() request: FastifyRequest): MeView {
    const signIn = this.signIns.of(request);
    if (signIn !== undefined) return toMe(signIn);
    const { keyId: id, keyName: name = id, role = 'viewer', confinedTo: team = null } = caller;
    return { id, name, method: 'key', role, team, seats: [{ role, team }], csrf_token: null, expires_at: null };
  }

  /** Take another of a sign-in's seats */
  @Patch()
  @Access('viewer')
  @Header('cache-control', 'no-store')
  async update(@Req() request: FastifyRequest, @Body() choice: SeatChoice): Promise<MeView> {
    const signIn = this.signIns.of(request);
    if (signIn === undefined)
      throw invalidRequest('not_signed_in', 'A key has one role. Only a sign-in can change seats.');
    const seat = signIn.seats.find(isSeat({ role: choice.role, team: choice.team ?? null }));
    if (seat === undefined) throw forbidden('no_access', 'None of your groups gives that seat.');
    await this.store.setSeat(signIn.row.hash, seat);
    return toMe({ ...signIn, seat });
  }
}
