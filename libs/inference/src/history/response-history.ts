import { Injectable } from '@nestjs/common';
import { ByteList, GatewayError, invalidRequest } from '@sluice/core';
import {
  COMPACTION_PREFIX,
  EXPANSION_FIELD,
  GATEWAY_ID_MARKER,
  previousResponseNotFound,
  type ClientRequest,
  type FinishedResponse,
  type HistoryFacts,
} from '@sluice/dialects';
import { HistoryStores } from '@sluice/memory';
import { destinationOf } from '@sluice/providers';
import { Router, type Route } from '@sluice/routing';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { CodecThread } from '../thread/codec-thread';
import { Conversation, itemsIn, sizeOf, type ConversationRecord } from './conversation';
import { MAX_HISTORY_SIZE, historyTooLong } from './history-limits';
import { Turns, type Chain } from './turns';

/** The failures to read a chain after which the provider that stored its last response may still continue it. */
const LEFT_TO_PROVIDER = ['history_too_long', 'history_unavailable', 'store_unavailable'];

/** Gives a Responses request the history that it refers to, and decides whose responses the gateway has to keep. */
@Injectable()
export class ResponseHistory {
  private readonly translating = new WeakMap<Route, boolean>();
  private readonly ancestors = new WeakMap<Call, readonly string[]>();
  private readonly kept = new WeakMap<Call, string>();

  constructor(
    private readonly router: Router,
    private readonly stores: HistoryStores,
    private readonly thread: CodecThread,
  ) {}

  turnsOf({ principal }: Call): Turns {
    return new Turns(this.stores.of(principal));
  }

  conversationOf({ principal }: Call, id: string): Conversation {
    return new Conversation(this.stores.of(principal), id);
  }

  /** Returns true if the gateway must keep the response. It never keeps one whose earlier turns only a provider has. */
  keeps(call: Call, { request: { history, isJob }, route }: RoutedRequest): boolean {
    if (call.record.endpoint !== 'responses' || !history?.stores || isJob) return false;
    return history.previousId === undefined ? this.mayTranslate(route) : history.expansion !== undefined;
  }

  /** Returns the body with the gateway's own compactions and the history behind `previous_response_id` in its input. */
  async expand(call: Call, given: ByteList, request: ClientRequest, route: Route): Promise<ByteList> {
    const { previousId, expansion, conversationId, hasOwnCompaction } = request.history as HistoryFacts;
    if (expansion !== undefined)
      throw invalidRequest('invalid_value', `The field "${EXPANSION_FIELD}" is reserved.`, EXPANSION_FIELD);
    if (previousId !== undefined && conversationId !== undefined)
      throw invalidRequest('invalid_value', 'Send "conversation" or "previous_response_id", not both.', 'conversation');
    if (conversationId !== undefined && request.isJob)
      throw invalidRequest('unsupported_request', 'A background response cannot have a "conversation".', 'background');
    if (conversationId !== undefined) return this.withConversation(call, given, conversationId, hasOwnCompaction);
    const body = hasOwnCompaction ? await this.thread.job(call, 'expandCompactions', given) : given;
    const chain = previousId === undefined ? undefined : await this.previous(call, previousId, route);
    if (chain === undefined) return body;
    const { id, ancestors, target, holder, output } = chain.last;
    this.ancestors.set(call, [id, ...ancestors]);
    call.routing.issuer = target;
    // A provider's own copy of the history has not been through this call's guardrails.
    const isGuarded = route.config.guardrails.length + call.principal.guardrails.length > 0;
    const holders = isGuarded
      ? []
      : this.router.targetsOf(route).filter(({ config }) => config.provider.name === holder);
    const earlier = [chain.input, output].filter(Boolean).join();
    const holderIds = holders.map((each) => destinationOf(each).id);
    return this.thread.job(call, 'withHistory', body, earlier, holderIds);
  }

  /** Reads a whole chain into the call's memory. */
  read(call: Call, id: string): Promise<Chain | undefined> {
    const limit = Math.min(MAX_HISTORY_SIZE, call.settings.maxBodySize);
    let size = 0;
    const take = (bytes: number): void => {
      call.cancellation.throwIfAborted();
      const refusal = (size += bytes) > limit ? historyTooLong(`${limit} bytes`) : call.capacity.take(bytes);
      if (refusal !== undefined) throw refusal;
    };
    return call.race(this.turnsOf(call).chain(id, take));
  }

  /** Reads all of a conversation's items into the call's memory. */
  readSegments(call: Call, conversation: Conversation, record: ConversationRecord): Promise<string[]> {
    const refusal = call.capacity.take(sizeOf(record.segments));
    if (refusal !== undefined) throw refusal;
    return call.race(conversation.read(record));
  }

  async readFinished(call: Call, body: ResponseBody): Promise<FinishedResponse | undefined> {
    const isStream = typeof body === 'string';
    const bytes = isStream ? ByteList.of(Buffer.from(body, 'latin1')) : body;
    const response = await this.thread.job(call, 'readFinishedResponse', bytes, isStream);
    return response?.mayOmitOutput && !response.id.includes(GATEWAY_ID_MARKER) ? undefined : response;
  }

  /** Returns the JSON of the input items that the client sent in this turn, joined by commas. */
  addedInput(call: Call, { request, json }: RoutedRequest): string | Promise<string> {
    return this.thread.job(call, 'lastInputItems', json?.body as ByteList, request.history?.expansion?.added);
  }

  /** Returns the id and the JSON of each item in a response's output. */
  async itemsOf(call: Call, output: string): Promise<[id: string, json: string][]> {
    const lines = await this.thread.job(call, 'itemLines', itemList(output), '');
    return [...lines.matchAll(/^\{"id":"(\w+)"[^\n]*/gm)].map(([json, id]) => [id as string, json]);
  }

  /** Returns the ids of the nearest responses that the call continues, the latest first. */
  ancestorsOf(call: Call): readonly string[] {
    return this.ancestors.get(call) ?? [];
  }

  noteKept(call: Call, id: string): void {
    this.kept.set(call, id);
  }

  /** Returns the id under which the call's response has been kept. */
  keptId(call: Call): string | undefined {
    return this.kept.get(call);
  }

  private async withConversation(
    call: Call,
    given: ByteList,
    id: string,
    hasOwnCompaction: boolean,
  ): Promise<ByteList> {
    const conversation = this.conversationOf(call, id);
    // No turn has this id, so the response can be fetched but is never continued without its conversation.
    this.ancestors.set(call, [id]);
    const earlier = itemsIn(await this.readSegments(call, conversation, await call.race(conversation.find())));
    const body = await this.thread.job(call, 'withHistory', given, earlier, []);
    // A compaction item that was added through the items route is still as the client sent it.
    const mayHaveCompaction = hasOwnCompaction || earlier.includes(COMPACTION_PREFIX);
    return mayHaveCompaction ? this.thread.job(call, 'expandCompactions', body) : body;
  }

  /** Returns the chain that ends in `id`, or nothing if the gateway lacks it and a provider may still have it. */
  private async previous(call: Call, id: string, route: Route): Promise<Chain | undefined> {
    if (id.includes(GATEWAY_ID_MARKER)) {
      const chain = await this.read(call, id);
      if (chain === undefined) throw previousResponseNotFound();
      return chain;
    }
    if (!this.mayTranslate(route)) return undefined;
    return this.read(call, id).catch((error: unknown) => {
      if (error instanceof GatewayError && LEFT_TO_PROVIDER.includes(error.code)) return undefined;
      throw error;
    });
  }

  private mayTranslate(route: Route): boolean {
    let translates = this.translating.get(route);
    if (translates === undefined) {
      translates = this.router.targetsOf(route).some((target) => !destinationOf(target).dialects.includes('responses'));
      this.translating.set(route, translates);
    }
    return translates;
  }
}

/** Returns the JSON of items, joined by commas, as the list that the body jobs take. */
export function itemList(items: string): ByteList {
  return ByteList.of(Buffer.from(`{"items":[${items}]}`));
}
