import {
  Catch,
  HttpException,
  ServiceUnavailableException,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import { GatewayError } from '@sluice/core';
import type { FastifyReply } from 'fastify';
import { Adapters } from './adapters';
import { refuseRequest } from './refusals';

/** Gives the errors of Nest's routes the same shape as the pipeline's. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly adapters: Adapters) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    // Terminus reports a failed probe this way, in a body of its own.
    if (thrown instanceof ServiceUnavailableException) return void reply.code(503).send(thrown.getResponse());
    if (!(thrown instanceof HttpException) || thrown.getStatus() >= 500)
      return refuseRequest(reply, GatewayError.from(thrown), this.adapters.current);
    const { message } = thrown;
    refuseRequest(
      reply,
      new GatewayError({ kind: 'request', status: thrown.getStatus(), code: 'invalid_request', message }),
      this.adapters.current,
    );
  }
}
