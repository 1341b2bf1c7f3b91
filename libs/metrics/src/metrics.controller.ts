import { Controller, Get, Res, UseGuards } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { PrometheusController } from '@willsoto/nestjs-prometheus';
import type { FastifyReply } from 'fastify';
import { register } from 'prom-client';
import { MetricsPage } from './metrics-page';
import { MetricsTokenGuard } from './metrics-token.guard';

@Controller()
@UseGuards(MetricsTokenGuard)
export class MetricsController extends PrometheusController {
  constructor(private readonly page: MetricsPage) {
    super();
  }

  @Get()
  @Access('open')
  override index(@Res({ passthrough: true }) response: FastifyReply): Promise<string> {
    response.header('content-type', register.contentType);
    return this.page.text();
  }
}
