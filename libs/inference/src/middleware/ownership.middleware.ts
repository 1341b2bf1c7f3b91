import { Injectable } from '@nestjs/common';
import { ByteList } from '@sluice/core';
import { ConversationMemory } from '@sluice/memory';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { Ownership } from '../endpoints/objects/ownership';
import { CodecThread } from '../thread/codec-thread';
import type { Middleware, Next } from './middleware';

/** Refuses a request that refers to another tenant's files or stored responses, and pins it to their provider. */
@Injectable()
export class OwnershipMiddleware implements Middleware {
  constructor(
    private readonly ownership: Ownership,
    private readonly memory: ConversationMemory,
    private readonly thread: CodecThread,
  ) {}

  appliesTo(_call: Call, { request, json }: RoutedRequest): boolean {
    return request.mayReferToObjects === true && json !== undefined;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const { state, history } = routed.request;
    const found = await this.thread.job(call, 'findReferences', routed.json?.body as ByteList);
    // A response whose history is in the request came from the tenant's own store, and ties the call to no provider.
    const referencedIds = history?.expansion ? found.filter((id) => id !== history.previousId) : found;
    // Continuing a conversation that this tenant is remembered to own needs no database query.
    const isOnlyPrevious = referencedIds.length === 1 && state?.param === 'previous_response_id';
    const isRemembered = isOnlyPrevious && (await this.memory.findIssuer(call.principal.ownerId, state.keys));
    const referencedObjects = isRemembered ? [] : await this.ownership.pinTo(call, referencedIds);
    return next({ ...routed, referencedIds, referencedObjects });
  }
}
