import { Body, Controller, HttpCode, Post, Res, UsePipes } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InputPipe, CurrentPrincipal } from '@sluice/admin';
import { Access, Principal } from '@sluice/auth';
import { BufferedRequest, HttpServer } from '@sluice/http-server';
import { CHAT_ROUTE, CallRunner } from '@sluice/inference';
import { Trial } from './playground.dto';

@Controller('admin/v1/playground')
@UsePipes(InputPipe)
export class PlaygroundController {
  constructor(
    private readonly server: HttpServer,
    private readonly runner: CallRunner,
  ) {}

  /** Call a model as the caller, and stream its answer as Chat Completions does */
  @Post()
  @Access('team_admin')
  @HttpCode(200)
  async call(@CurrentPrincipal() caller: Principal, @Body() trial: Trial, @Res() reply: FastifyReply): Promise<void> {
    const { model, prompt, system, max_tokens, temperature } = trial;
    const body = {
      model,
      messages: [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content: prompt }],
      max_tokens: max_tokens ?? undefined,
      temperature: temperature ?? undefined,
      stream: true,
    };
    // A response from the cache would say nothing about the model.
    const headers = { ...reply.request.headers, 'cache-control': 'no-store', 'x-sluice-tags': 'playground' };
    const message = new BufferedRequest(reply.request.url, headers, body);
    await this.runner.run(caller, { route: CHAT_ROUTE, message }, this.server.takeOver(reply));
  }
}
