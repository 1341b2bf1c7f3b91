import { Injectable } from '@nestjs/common';
import { ENDPOINTS, type EndpointSpec } from '@sluice/core';
import { Dispatcher } from '../attempt/dispatcher';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import type { Middleware, Next } from './middleware';

/** Runs a call through its endpoint's middleware, and then through the dispatcher. */
@Injectable()
export class MiddlewareChain {
  private readonly lists = new Map<EndpointSpec, readonly Middleware[]>();

  constructor(private readonly dispatcher: Dispatcher) {}

  /** Composes each endpoint's list. `all` is ordered from the client's side to the provider's. */
  compose(all: readonly Middleware[]): void {
    for (const endpoint of Object.values(ENDPOINTS))
      this.lists.set(
        endpoint,
        all.filter((middleware) => middleware.servesEndpoint?.(endpoint) ?? true),
      );
  }

  /** A call to which no middleware applies allocates nothing here. */
  run(call: Call, routed: RoutedRequest, from = 0): Promise<ResponseBody> {
    const list = this.lists.get(call.endpoint) as readonly Middleware[];
    for (let i = from; i < list.length; i++) {
      const middleware = list[i] as Middleware;
      if (middleware.appliesTo(call, routed)) return middleware.handle(call, routed, this.nextFor(call, i + 1));
    }
    return this.dispatcher.run(call, routed);
  }

  private nextFor(call: Call, from: number): Next {
    return (routed) => this.run(call, routed, from);
  }
}
