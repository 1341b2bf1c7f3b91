import { Injectable } from '@nestjs/common';
import { ByteList, invalidRequest } from '@sluice/core';
import { deletedItemKey, itemKey, type ItemQuery } from '@sluice/dialects';
import { ConversationMemory } from '@sluice/memory';
import type { Call } from '../call/call';
import type { LocalRequest } from '../call/routed-request';
import { objectNotFound } from '../endpoints/objects/ownership';
import { pageOf, queryOf } from '../endpoints/query';
import { CallGuardrails } from '../middleware/call-guardrails';
import { CodecThread } from '../thread/codec-thread';
import { ResponseHistory, itemList } from './response-history';
import type { Turn } from './turns';

const MAX_PAGE = 100;
const DEFAULT_PAGE = 20;

/** Serves the routes under `/v1/responses/:id` for a response that only the gateway has. */
@Injectable()
export class KeptResponses {
  constructor(
    private readonly history: ResponseHistory,
    private readonly thread: CodecThread,
    private readonly guardrails: CallGuardrails,
    private readonly memory: ConversationMemory,
  ) {}

  resolve(call: Call, method: string, rest: string): LocalRequest {
    call.acceptUnmetered({ model: call.record.endpoint });
    const respond = async (): Promise<ByteList> => {
      const body = await (rest === '/input_items' ? this.inputItems(call) : this.respond(call, method));
      return this.guardrails.checkResponse(call, body);
    };
    return { respond };
  }

  /** Deletes the gateway's copy of a response that a provider has stored, if there is one. */
  async forget(call: Call): Promise<void> {
    const turns = this.history.turnsOf(call);
    const turn = await call.race(turns.find(call.request.pathId));
    if (turn !== undefined) await turns.delete(turn);
  }

  private async respond(call: Call, method: string): Promise<ByteList> {
    const id = call.request.pathId;
    const turns = this.history.turnsOf(call);
    const turn = await call.race(turns.find(id));
    if (turn === undefined) throw objectNotFound('response', id);
    if (method === 'GET') return ByteList.of(Buffer.from(`${turn.rest.slice(0, -1)},"output":[${turn.output}]}`));
    if (method !== 'DELETE')
      throw invalidRequest('unsupported_request', 'Only a background response can be cancelled.');
    await this.forgetItems(call, turn);
    await turns.delete(turn);
    return ByteList.of(Buffer.from(JSON.stringify({ id, object: 'response', deleted: true })));
  }

  /** Removes the copies of a translated response's items that serve an `item_reference`. */
  private async forgetItems(call: Call, { output }: Turn): Promise<void> {
    const records = this.memory.recordsOf(call.principal.ownerId);
    const ids = (await this.history.itemsOf(call, output)).map(([id]) => id);
    await Promise.all([records.delete(ids.map(itemKey)), ...ids.map((id) => records.write(deletedItemKey(id), '1'))]);
  }

  private async inputItems(call: Call): Promise<ByteList> {
    const query = itemQueryOf(call);
    const chain = await this.history.read(call, call.request.pathId);
    if (chain === undefined)
      throw objectNotFound('response', call.request.pathId, undefined, ' It or an earlier turn is gone.');
    return this.thread.job(call, 'itemPage', itemList(chain.input), query);
  }
}

export function itemQueryOf(call: Call): ItemQuery {
  return pageOf(queryOf(call.request), DEFAULT_PAGE, MAX_PAGE);
}
