import { Body, Controller, HttpCode, Post, Res, UsePipes } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InputPipe, Payers } from '@sluice/admin';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { BufferedRequest, HttpServer } from '@sluice/http-server';
import { CHAT_ROUTE, CallRunner } from '@sluice/inference';
import { Trial } from './playground.dto';

@Controller('admin/v1/playground')
@UsePipes(InputPipe)
export class PlaygroundController {
  constructor(
    private readonly server: HttpServer,
    private readonly runner: CallRunner,
    private readonly payers: Payers,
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
    const payer = await this.payers.of(principal, input.team);
    await this.runner.run(payer, { route: CHAT_ROUTE, message }, this.server.takeOver(reply));
  }
}
