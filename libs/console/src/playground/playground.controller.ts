import { Body, Controller, HttpCode, Post, Res, UsePipes } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AccountDirectory, AccountStore, chooseOwnTeam, teamsOf } from '@sluice/accounts';
import { InputPipe } from '@sluice/admin';
import { Access, CurrentPrincipal, Principal, Principals } from '@sluice/auth';
import { forbidden, invalidRequest } from '@sluice/core';
import { BufferedRequest, HttpServer } from '@sluice/http-server';
import { CHAT_ROUTE, CallRunner } from '@sluice/inference';
import { Trial } from './playground.dto';

@Controller('admin/v1/playground')
@UsePipes(InputPipe)
export class PlaygroundController {
  constructor(
    private readonly server: HttpServer,
    private readonly runner: CallRunner,
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
  ) {}

  /** Call a model as the current principal, and stream the response in the Chat Completions format */
  @Post()
  @Access('writer')
  @HttpCode(200)
  async call(
    @CurrentPrincipal() principal: Principal,
    @Body() input: Trial,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { model, prompt, system, max_tokens, temperature } = input;
    const body = {
      model,
      messages: [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content: prompt }],
      max_tokens: max_tokens ?? undefined,
      temperature: temperature ?? undefined,
      stream: true,
    };
    // Bypass the cache, because a cached response would not test the model.
    const headers = { ...reply.request.headers, 'cache-control': 'no-store', 'x-sluice-tags': 'playground' };
    const message = new BufferedRequest(reply.request.url, headers, body);
    const payer = await this.payerOf(principal, input.team);
    await this.runner.run(payer, { route: CHAT_ROUTE, message }, this.server.takeOver(reply));
  }

  /** A member's session has no team, so each call must take on one of the member's teams. */
  private async payerOf(principal: Principal, requested: string | null | undefined): Promise<Principal> {
    if (principal.confinedToUser === undefined) {
      if (requested == null || requested === principal.team) return principal;
      throw invalidRequest('invalid_value', 'Only a member chooses a team for the playground.', 'team');
    }
    const user = await this.store.users.findById(principal.confinedToUser);
    if (user === undefined) throw forbidden('user_blocked', 'Your user has been deleted.');
    const team = chooseOwnTeam(principal, teamsOf(user, this.directory), requested);
    const payer = this.principals.create(principal.keyId, { key: principal.accounts[0], user, team });
    payer.checkBlocked();
    return payer;
  }
}
