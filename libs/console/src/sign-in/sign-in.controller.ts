import { performance } from 'node:perf_hooks';
import { Body, Controller, Delete, Get, Header, HttpCode, Post, Res, UsePipes } from '@nestjs/common';
import { InputPipe } from '@sluice/admin';
import { Access, MasterKey, unauthorised } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { header } from '@sluice/core';
import type { FastifyReply } from 'fastify';
import { OIDC_PATH } from '../oidc/flow';
import { Attempts } from './attempts';
import { checkCsrf } from './csrf';
import { toMe } from './me-view';
import { MasterKeySignIn, type MeView, type SignInOptions } from './sign-in.dto';
import { Sessions, type Identity } from './sessions';
import { isSame } from './tokens';

const MASTER: Identity = { method: 'master_key', person: 'master', name: 'Master key', groups: [], facts: {} };

@Controller('admin/v1/sign-in')
@UsePipes(InputPipe)
export class SignInController {
  private readonly attempts = new Attempts();

  constructor(
    private readonly sessions: Sessions,
    private readonly masterKey: MasterKey,
    private readonly config: ConfigStore,
  ) {}

  /** List the available sign-in methods */
  @Get()
  @Access('open')
  options(): SignInOptions {
    const { oidc } = this.config.current;
    return { oidc_url: oidc === undefined ? null : oidc.origin + OIDC_PATH };
  }

  /** Sign in with the master key */
  @Post()
  @Access('open')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async create(@Body() given: MasterKeySignIn, @Res({ passthrough: true }) reply: FastifyReply): Promise<MeView> {
    const { request } = reply;
    checkCsrf(request, undefined);
    // The last address is the one that the nearest proxy added.
    const client = header(request.headers, 'x-forwarded-for')?.split(',').at(-1)?.trim() ?? '';
    const source = { peer: request.socket.remoteAddress ?? '', client };
    this.attempts.check(source, performance.now());
    if (isSame(given.master_key.trim(), this.masterKey.current.reveal()))
      return toMe(await this.sessions.begin(reply, MASTER));
    this.attempts.fail(source, performance.now());
    throw unauthorised('invalid_api_key', 'That is not the master key.');
  }

  /** Sign out */
  @Delete()
  @Access('open')
  @HttpCode(204)
  delete(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    return this.sessions.end(reply);
  }
}
