import { Injectable, OnModuleInit } from '@nestjs/common';
import { Authenticator, withGoogleKey } from '@sluice/auth';
import { HttpServer } from '@sluice/http-server';
import { Capacity } from '@sluice/limits';
import { CallRunner } from '../call/call-runner';
import { EndpointRoutes } from './endpoint-routes';

/** Serves the endpoints over HTTP: authenticates each request from its headers, and hands it to the call runner. */
@Injectable()
export class HttpRoutes implements OnModuleInit {
  constructor(
    private readonly server: HttpServer,
    private readonly routes: EndpointRoutes,
    private readonly authenticator: Authenticator,
    private readonly runner: CallRunner,
    private readonly capacity: Capacity,
  ) {}

  onModuleInit(): void {
    this.server.onConnection(() => this.capacity.connected());
    for (const { method, url, route } of this.routes.all()) {
      this.server.route(method, url, (message, writer) => {
        void this.runner.run(this.authenticator.attempt(message.headers), { route, message }, writer);
      });
    }
    for (const paths of this.routes.byModelPath) {
      for (const url of paths.urls)
        this.server.route('POST', url, (message, writer) => {
          const route = paths.routeFor(message.url);
          void this.runner.run(this.authenticator.attempt(withGoogleKey(message)), { route, message }, writer);
        });
    }
  }
}
