import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { withDefaultModel } from '@sluice/dialects';
import { Adapters, type Adapted, type Adapter, type Exchange, type Scan } from '@sluice/inference';
import { LitellmMetrics } from '../metrics/litellm-metrics';
import { AnswerHeaders } from './answer-headers';
import { restate, unrouted } from './errors';
import { FrontDoor } from './front-door';
import { takeOwnFields } from './own-fields';
import { Steering } from './steering';

/** Lays LiteLLM's conventions over the pipeline. */
@Injectable()
export class LitellmAdapter implements Adapter {
  readonly restate = restate;
  readonly unrouted = unrouted;

  constructor(
    adapters: Adapters,
    private readonly frontDoor: FrontDoor,
    private readonly steering: Steering,
    private readonly headers: AnswerHeaders,
    private readonly metrics: LitellmMetrics,
  ) {
    adapters.current = this;
  }

  adapt(exchange: Exchange, given: ByteList, scan: Scan): Adapted {
    const model = this.frontDoor.modelOf(exchange.incoming);
    const body = model === undefined ? given : withDefaultModel(given, model);
    const request = scan(body);
    const own = takeOwnFields(request, model);
    return {
      body: own?.rest ?? body,
      request: own === undefined ? request : scan(own.rest),
      steer: (route) => this.steering.steer(exchange, own?.fields, route),
    };
  }

  addHeaders(exchange: Exchange, headers: string[]): void {
    this.headers.add(exchange, headers);
  }

  settled(exchange: Exchange): void {
    this.metrics.observe(exchange);
  }
}
