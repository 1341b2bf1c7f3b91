import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ByteList } from '@sluice/core';
import { GATEWAY_ID_MARKER, type ConversationChange } from '@sluice/dialects';
import type { HttpMethod } from '@sluice/http-server';
import type { Call } from '../call/call';
import type { LocalRequest, RequestReading } from '../call/routed-request';
import { objectNotFound } from '../endpoints/objects/ownership';
import { CallGuardrails } from '../middleware/call-guardrails';
import { CodecThread } from '../thread/codec-thread';
import { itemsIn, type Conversation, type ConversationRecord, type Segment } from './conversation';
import { itemQueryOf } from './kept-responses';
import { ResponseHistory, itemList } from './response-history';

type Handler = (call: Call, conversation: Conversation, change: ConversationChange) => Promise<ByteList>;

interface FoundItem {
  readonly line: string;
  readonly segment: Segment;
  /** The other items of its segment. */
  readonly others: string;
}

/** The routes under `/v1/conversations`, which the gateway serves from its own history whatever the target. */
@Injectable()
export class Conversations {
  constructor(
    private readonly history: ResponseHistory,
    private readonly thread: CodecThread,
    private readonly guardrails: CallGuardrails,
  ) {}

  routes(): (readonly [HttpMethod, string, RequestReading])[] {
    const rows: [HttpMethod, string, Handler, string[]?][] = [
      ['POST', '', create, ['metadata', 'items']],
      ['GET', '/:id', async (_call, conversation) => view(conversation, await conversation.find())],
      ['POST', '/:id', update, ['metadata']],
      ['DELETE', '/:id', remove],
      ['POST', '/:id/items', (...args) => this.addItems(...args), ['items']],
      ['GET', '/:id/items', (call, conversation) => this.listItems(call, conversation)],
      ['GET', '/:id/items/:item', async (call, conversation) => text((await this.findItem(call, conversation)).line)],
      ['DELETE', '/:id/items/:item', (call, conversation) => this.deleteItem(call, conversation)],
    ];
    return rows.map(([method, path, handler, fields]) => {
      const resolve = (call: Call): Promise<LocalRequest> => this.resolve(call, path === '', handler, fields);
      return [method, `/conversations${path}`, { resolve }];
    });
  }

  private async resolve(call: Call, isNew: boolean, handler: Handler, fields?: string[]): Promise<LocalRequest> {
    const body = fields === undefined ? new ByteList() : await call.readBody();
    call.received(body);
    call.acceptUnmetered({ model: call.record.endpoint });
    const respond = async (): Promise<ByteList> => {
      const change = await this.thread.job(call, 'readConversationChange', body, fields ?? [], call.record.id);
      const id = isNew ? `conv${GATEWAY_ID_MARKER}${randomBytes(16).toString('hex')}` : call.request.pathId;
      const response = await handler(call, this.history.conversationOf(call, id), change);
      return this.guardrails.checkResponse(call, response);
    };
    return { respond };
  }

  private async addItems(call: Call, conversation: Conversation, { lines }: ConversationChange): Promise<ByteList> {
    await conversation.find();
    await conversation.append(await conversation.writeSegment(segmentKey(call), lines));
    const all = { limit: Infinity, ascending: true, after: undefined };
    return this.thread.job(call, 'itemPage', itemList(itemsIn([lines])), all);
  }

  private async listItems(call: Call, conversation: Conversation): Promise<ByteList> {
    const query = itemQueryOf(call);
    const texts = await this.history.readSegments(call, conversation, await conversation.find());
    return this.thread.job(call, 'itemPage', itemList(itemsIn(texts)), query);
  }

  private async deleteItem(call: Call, conversation: Conversation): Promise<ByteList> {
    const { segment, others } = await this.findItem(call, conversation);
    const replacement = await conversation.writeSegment(segmentKey(call), others);
    return view(conversation, await conversation.replaceSegment(segment, replacement));
  }

  private async findItem(call: Call, conversation: Conversation): Promise<FoundItem> {
    const id = /\/items\/([^/?]*)/.exec(call.request.url)?.[1] ?? '';
    const start = `{"id":${JSON.stringify(id)},`;
    const record = await conversation.find();
    for (const [i, lines] of (await this.history.readSegments(call, conversation, record)).entries()) {
      const all = lines.includes(start) ? lines.split('\n') : [];
      const at = all.findIndex((line) => line.startsWith(start));
      const segment = record.segments[i] as Segment;
      if (at !== -1) return { line: all[at] as string, segment, others: all.toSpliced(at, 1).join('\n') };
    }
    throw objectNotFound('item', id);
  }
}

const create: Handler = async (call, conversation, { metadata = {}, lines }) =>
  view(conversation, await conversation.create(metadata, await conversation.writeSegment(segmentKey(call), lines)));

const update: Handler = async (_call, conversation, { metadata }) =>
  view(conversation, await conversation.change((record) => ({ ...record, metadata: metadata ?? record.metadata })));

const remove: Handler = async (_call, conversation) => {
  await conversation.delete();
  return text(JSON.stringify({ id: conversation.id, object: 'conversation.deleted', deleted: true }));
};

function segmentKey({ record }: Call): string {
  return `items ${record.id}`;
}

function view({ id }: Conversation, { createdAt, metadata }: ConversationRecord): ByteList {
  return text(JSON.stringify({ id, object: 'conversation', created_at: Math.floor(createdAt / 1000), metadata }));
}

function text(json: string): ByteList {
  return ByteList.of(Buffer.from(json));
}
