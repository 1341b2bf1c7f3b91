import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { withDefaultModel } from '@sluice/dialects';
import { HttpServer, type ErrorAdapter } from '@sluice/http-server';
import { Adapters, type AdaptedRequest, type Adapter, type Call, type Scan } from '@sluice/inference';
import { LitellmMetrics } from '../metrics/litellm-metrics';
import { LitellmResponseHeaders } from './response-headers';
import { reformat, unrouted } from './errors';
import { extractLitellmFields } from './litellm-fields';
import { OverrideApplier } from './override-applier';

/** Applies LiteLLM's conventions for requests, response headers, errors and metrics to the inference pipeline. */
@Injectable()
export class LitellmAdapter implements Adapter, ErrorAdapter {
  readonly reformat = reformat;
  readonly unrouted = unrouted;

  constructor(
    adapters: Adapters,
    server: HttpServer,
    private readonly overrideApplier: OverrideApplier,
    private readonly headers: LitellmResponseHeaders,
    private readonly metrics: LitellmMetrics,
  ) {
    adapters.current = server.errorAdapter = this;
  }

  adapt(call: Call, given: ByteList, scan: Scan): AdaptedRequest {
    const model = call.request.pathModel;
    const body = model === undefined ? given : withDefaultModel(given, model);
    const request = scan(body);
    const extracted = extractLitellmFields(request, model);
    return {
      body: extracted?.rest ?? body,
      request: extracted === undefined ? request : undefined,
      applyToRoute: (route) => this.overrideApplier.apply(call, extracted?.fields, route),
    };
  }

  addHeaders(call: Call, headers: string[]): void {
    this.headers.add(call, headers);
  }

  settled(call: Call): void {
    this.metrics.observe(call);
  }
}
