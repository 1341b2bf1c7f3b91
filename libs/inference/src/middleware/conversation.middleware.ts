import { Injectable } from '@nestjs/common';
import { ENDPOINTS, malformedResponse, type EndpointSpec } from '@sluice/core';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { checkRoom, type Conversation, type Segment } from '../history/conversation';
import { ResponseHistory, itemList } from '../history/response-history';
import { CodecThread } from '../thread/codec-thread';
import type { Middleware, Next } from './middleware';

/**
 * Adds a turn to its `conversation` as the guardrails left it. If that fails, so does the call, because the next turn
 * would otherwise go on without this one.
 */
@Injectable()
export class ConversationMiddleware implements Middleware {
  constructor(
    private readonly history: ResponseHistory,
    private readonly thread: CodecThread,
  ) {}

  servesEndpoint(endpoint: EndpointSpec): boolean {
    return endpoint === ENDPOINTS.responses;
  }

  appliesTo(_call: Call, { request: { history } }: RoutedRequest): boolean {
    return history?.conversationId !== undefined && history.stores;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const conversation = this.history.conversationOf(call, routed.request.history?.conversationId as string);
    const segments = await this.write(call, conversation, 'input', await this.history.addedInput(call, routed));
    let body: ResponseBody;
    try {
      // A conversation that is full is refused before the provider is paid.
      checkRoom(await conversation.find(), [...segments, { size: 0 }]);
      body = await next(routed);
      const response = await this.history.readFinished(call, body);
      if (response === undefined) throw malformedResponse('has no output to add to the conversation');
      segments.push(...(await this.write(call, conversation, 'output', response.output)));
    } catch (error) {
      conversation.deleteSegments(segments).catch(() => undefined);
      throw error;
    }
    await conversation.append(segments);
    return body;
  }

  private async write(call: Call, conversation: Conversation, part: string, items: string): Promise<Segment[]> {
    const key = `items ${call.record.id} ${part}`;
    return conversation.writeSegment(key, await this.thread.job(call, 'itemLines', itemList(items), key));
  }
}
