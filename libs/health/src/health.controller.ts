import { Controller, Get } from '@nestjs/common';
import { HealthCheck, HealthCheckService, type HealthCheckResult } from '@nestjs/terminus';
import { Access } from '@sluice/auth';
import { Readiness } from './readiness';

@Controller('health')
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly readiness: Readiness,
  ) {}

  /** Runs no checks. Any response shows that the event loop is running, and a restart would fix nothing else. */
  @Get('live')
  @Access('open')
  @HealthCheck({ swaggerDocumentation: false, noCache: true })
  live(): Promise<HealthCheckResult> {
    return this.health.check([]);
  }

  @Get('ready')
  @Access('open')
  @HealthCheck({ swaggerDocumentation: false, noCache: true })
  ready(): Promise<HealthCheckResult> {
    return this.health.check([(): ReturnType<Readiness['check']> => this.readiness.check()]);
  }
}
