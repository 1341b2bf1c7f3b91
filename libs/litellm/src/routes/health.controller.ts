import { Controller, Get, Header, Query, Req, ServiceUnavailableException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Access, CurrentPrincipal, type Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { Readiness } from '@sluice/health';
import { Database, Valkey } from '@sluice/storage';
import { LITELLM_VERSION } from '../names';
import { ModelChecks } from './model-checks';

@Controller('health')
export class LitellmHealthController {
  constructor(
    private readonly readiness: Readiness,
    private readonly database: Database,
    private readonly valkey: Valkey,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly checks: ModelChecks,
  ) {}

  @Get(['liveliness', 'liveness'])
  @Access('open')
  @Header('content-type', 'application/json')
  alive(): string {
    return JSON.stringify("I'm alive!");
  }

  /** Like Sluice's own readiness probe, this route reports a store's outage but does not fail because of it. */
  @Get('readiness')
  @Access('open')
  ready(): object {
    const isCaching = this.catalog.current.models.some(({ cache }) => cache !== undefined);
    const report = {
      db: this.database.isUp ? 'connected' : 'disconnected',
      cache: !isCaching ? null : this.valkey.client === undefined ? 'local' : 'redis',
      litellm_version: LITELLM_VERSION,
      success_callbacks: [],
    };
    if (this.readiness.check().gateway?.status !== 'up')
      throw new ServiceUnavailableException({ status: 'shutting_down', ...report });
    return { status: 'healthy', ...report };
  }

  @Get('readiness/details')
  @Access('key')
  details(): object {
    return { ...this.ready(), log_level: this.config.current.settings.logLevel.toUpperCase() };
  }

  @Get()
  @Access('key')
  models(
    @Req() { raw }: FastifyRequest,
    @CurrentPrincipal() principal: Principal,
    @Query('model') model?: unknown,
    @Query('model_id') id?: unknown,
  ): Promise<object> {
    return this.checks.run(raw, principal, model, id);
  }
}
