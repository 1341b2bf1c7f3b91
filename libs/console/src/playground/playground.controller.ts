import { Body, Controller, HttpCode, Post, Res, UsePipes } from '@nestjs/common';
import { InputPipe, Who } from '@sluice/admin';
import { Access, Principal } from '@sluice/auth';
import { HandedCalls } from '@sluice/inference';
import type { FastifyReply } from 'fastify';
import { Trial } from './playground.dto';

@Controller('admin/v1/playground')
@UsePipes(InputPipe)
export class PlaygroundController {
  constructor(private readonly calls: HandedCalls) {}

  /** Call a model as the caller, and stream its answer as Chat Completions does */
  @Post()
  @Access('team_admin')
  @HttpCode(200)
  call(@Who() caller: Principal, @Body() trial: Trial, @Res() reply: FastifyReply): Promise<void> {
    const { model, prompt, system, max_tokens, temperature } = trial;
    const body = {
      model,
      messages: [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content: prompt }],
      max_tokens: max_tokens ?? undefined,
      temperature: temperature ?? undefined,
      stream: true,
    };
    const incoming = reply.request.raw;
    // An answer from the cache would say nothing of the model.
    Object.assign(incoming.headers, { 'cache-control': 'no-store', 'x-sluice-tags': 'playground' });
    reply.hijack();
    return this.calls.chat(caller, body, incoming, reply.raw);
  }
}
