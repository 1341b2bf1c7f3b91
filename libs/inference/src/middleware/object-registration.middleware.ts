import { Injectable } from '@nestjs/common';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { Ownership } from '../endpoints/objects/ownership';
import type { Middleware, Next } from './middleware';

/** Records what a call did to a file, a batch or a stored response, before its client can act on the response. */
@Injectable()
export class ObjectRegistrationMiddleware implements Middleware {
  constructor(private readonly ownership: Ownership) {}

  appliesTo(_call: Call, { request, createsFile, onSuccess }: RoutedRequest): boolean {
    return request.isJob === true || createsFile === true || onSuccess !== undefined;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const body = await next(routed);
    await this.ownership.register(call, body);
    await routed.onSuccess?.(body);
    return body;
  }
}
