import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { ControllerBodies } from './controller-bodies';
import { ControllerRequests } from './controller-requests';
import { ErrorFilter } from './error.filter';
import { HttpServer } from './http-server';
import { OpenRequests } from './open-requests';

@Module({
  providers: [
    HttpServer,
    OpenRequests,
    ControllerRequests,
    ControllerBodies,
    { provide: APP_FILTER, useClass: ErrorFilter },
  ],
  exports: [HttpServer, OpenRequests],
})
export class HttpServerModule {}
