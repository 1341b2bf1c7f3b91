import { Injectable } from '@nestjs/common';
import { HealthIndicatorService, type HealthIndicatorResult } from '@nestjs/terminus';

/**
 * Reports whether this process accepts new requests. Provider health and load are ignored, because they are the same
 * for every replica, and all replicas would leave the load balancer at once.
 */
@Injectable()
export class Readiness {
  private stopping = false;

  constructor(private readonly indicators: HealthIndicatorService) {}

  markStopping(): void {
    this.stopping = true;
  }

  check(): HealthIndicatorResult {
    const indicator = this.indicators.check('gateway');
    return this.stopping ? indicator.down({ reason: 'shutting down' }) : indicator.up();
  }
}
