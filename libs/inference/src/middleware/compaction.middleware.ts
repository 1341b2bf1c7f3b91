import { Injectable } from '@nestjs/common';
import { ENDPOINTS, type ByteList, type EndpointSpec } from '@sluice/core';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { CodecThread } from '../thread/codec-thread';
import type { Middleware, Next } from './middleware';

/** Wraps a model's summary in a compaction item, once the output guardrails and the content log have read it. */
@Injectable()
export class CompactionMiddleware implements Middleware {
  constructor(private readonly thread: CodecThread) {}

  servesEndpoint(endpoint: EndpointSpec): boolean {
    return endpoint === ENDPOINTS.compact;
  }

  appliesTo(): boolean {
    return true;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    return this.thread.job(call, 'asCompaction', (await next(routed)) as ByteList);
  }
}
