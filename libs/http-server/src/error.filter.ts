import {
  Catch,
  HttpException,
  ServiceUnavailableException,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GatewayError } from '@sluice/core';
import { refuseRequest } from './error-responses';
import { HttpServer } from './http-server';

/** Gives the errors of Nest's controllers the same shape as those of inference calls. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly server: HttpServer) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    // Terminus reports a failed probe this way, in a body of its own.
    if (thrown instanceof ServiceUnavailableException) return void reply.code(503).send(thrown.getResponse());
    if (!(thrown instanceof HttpException) || thrown.getStatus() >= 500)
      return refuseRequest(reply, GatewayError.from(thrown), this.server.errorAdapter);
    const { message } = thrown;
    refuseRequest(
      reply,
      new GatewayError({ kind: 'request', status: thrown.getStatus(), code: 'invalid_request', message }),
      this.server.errorAdapter,
    );
  }
}
