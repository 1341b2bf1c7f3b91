import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { withDefaultModel } from '@sluice/dialects';
import { HttpServer, type ErrorAdapter } from '@sluice/http-server';
import { Adapters, type AdaptedRequest, type Adapter, type Call, type Scan } from '@sluice/inference';
import { LitellmMetrics } from '../metrics/litellm-metrics';
import { LitellmResponseHeaders } from './response-headers';
import { restate, unrouted } from './errors';
import { takeOwnFields } from './own-fields';
import { OverrideApplier } from './override-applier';

/** Lays LiteLLM's conventions over the pipeline. */
@Injectable()
export class LitellmAdapter implements Adapter, ErrorAdapter {
  readonly restate = restate;
  readonly unrouted = unrouted;

  constructor(
    adapters: Adapters,
    server: HttpServer,
    private readonly steering: OverrideApplier,
    private readonly headers: LitellmResponseHeaders,
    private readonly metrics: LitellmMetrics,
  ) {
    adapters.current = server.errorAdapter = this;
  }

  adapt(call: Call, given: ByteList, scan: Scan): AdaptedRequest {
    const model = call.request.pathModel;
    const body = model === undefined ? given : withDefaultModel(given, model);
    const request = scan(body);
    const own = takeOwnFields(request, model);
    return {
      body: own?.rest ?? body,
      request: own === undefined ? request : scan(own.rest),
      steer: (route) => this.steering.steer(call, own?.fields, route),
    };
  }

  addHeaders(call: Call, headers: string[]): void {
    this.headers.add(call, headers);
  }

  settled(call: Call): void {
    this.metrics.observe(call);
  }
}
