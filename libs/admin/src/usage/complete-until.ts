import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Observable } from 'rxjs';
import { ReplicaBacklogs } from '@sluice/ledger';

/**
 * Adds a header that says up to when a report includes other replicas' requests, since CSV and LiteLLM's formats have
 * no field for that.
 */
@Injectable()
export class CompleteUntil implements NestInterceptor {
  constructor(private readonly replicas: ReplicaBacklogs) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const { storedUntil } = await this.replicas.others();
    if (storedUntil !== undefined)
      context
        .switchToHttp()
        .getResponse<FastifyReply>()
        .header('x-sluice-complete-until', new Date(storedUntil).toISOString());
    return next.handle();
  }
}
