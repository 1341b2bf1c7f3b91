import { Injectable } from '@nestjs/common';
import { GatewayError, invalidRequest, type ByteList } from '@sluice/core';
import { EXPANSION_FIELD, GATEWAY_ID_MARKER, previousResponseNotFound, type HistoryFacts } from '@sluice/dialects';
import { ConversationMemory } from '@sluice/memory';
import { destinationOf } from '@sluice/providers';
import { Router, type Route, type Target } from '@sluice/routing';
import type { Call } from '../call/call';
import type { RoutedRequest } from '../call/routed-request';
import { CodecThread } from '../thread/codec-thread';
import { Turns, chainTooLong, type Chain } from './turns';

/** The most bytes of history that are put in one request, unless the limit on a body is lower. */
const MAX_CHAIN_SIZE = 16 * 2 ** 20;

/** Gives a Responses request the history that it refers to, and decides whose responses the gateway has to keep. */
@Injectable()
export class ResponseHistory {
  private readonly translating = new WeakMap<Route, boolean>();
  private readonly ancestors = new WeakMap<Call, readonly string[]>();
  private readonly kept = new WeakMap<Call, string>();

  constructor(
    private readonly router: Router,
    private readonly memory: ConversationMemory,
    private readonly thread: CodecThread,
  ) {}

  turnsOf({ principal }: Call): Turns {
    return new Turns(this.memory.recordsOf(principal.ownerId));
  }

  /** Returns true if the gateway must keep the response. It never keeps one whose earlier turns only a provider has. */
  keeps(call: Call, { request: { history, isJob }, route }: RoutedRequest): boolean {
    if (call.record.endpoint !== 'responses' || !history?.stores || history.hasConversation || isJob) return false;
    return history.previousId === undefined ? this.mayTranslate(route) : history.expansion !== undefined;
  }

  /** Returns the body with the gateway's own compactions and the history behind `previous_response_id` in its input. */
  async expand(call: Call, given: ByteList, facts: HistoryFacts, route: Route): Promise<ByteList> {
    const { previousId, expansion, hasConversation, hasOwnCompaction } = facts;
    if (expansion !== undefined)
      throw invalidRequest('invalid_value', `The field "${EXPANSION_FIELD}" is reserved.`, EXPANSION_FIELD);
    if (previousId !== undefined && hasConversation)
      throw invalidRequest('invalid_value', 'Send "conversation" or "previous_response_id", not both.', 'conversation');
    const body = hasOwnCompaction ? await this.thread.job(call, 'expandCompactions', given) : given;
    const chain = previousId === undefined ? undefined : await this.previous(call, previousId, route);
    if (chain === undefined) return body;
    const { id, ancestors, target, holder, output } = chain.last;
    this.ancestors.set(call, [id, ...ancestors]);
    call.routing.issuer = target;
    // A provider's own copy of the history has not been through this call's guardrails.
    const isGuarded = route.config.guardrails.length + call.principal.guardrails.length > 0;
    const holders = isGuarded ? [] : this.targetsOf(route).filter(({ config }) => config.provider.name === holder);
    const earlier = [chain.input, output].filter(Boolean).join();
    const holderIds = holders.map((each) => destinationOf(each).id);
    return this.thread.job(call, 'withHistory', body, earlier, holderIds);
  }

  /** Reads a whole chain into the call's memory. */
  read(call: Call, id: string): Promise<Chain | undefined> {
    const limit = Math.min(MAX_CHAIN_SIZE, call.settings.maxBodySize);
    let size = 0;
    const take = (bytes: number): void => {
      call.cancellation.throwIfAborted();
      const refusal = (size += bytes) > limit ? chainTooLong(`${limit} bytes`) : call.capacity.take(bytes);
      if (refusal !== undefined) throw refusal;
    };
    return call.race(this.turnsOf(call).chain(id, take));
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

  targetsOf(route: Route): Target[] {
    return this.router.chain(route).flatMap(({ targets }) => targets);
  }

  /** Returns nothing for a provider's response whose history the gateway cannot supply, since that provider still may. */
  private async previous(call: Call, id: string, route: Route): Promise<Chain | undefined> {
    if (id.includes(GATEWAY_ID_MARKER)) {
      const chain = await this.read(call, id);
      if (chain === undefined) throw previousResponseNotFound();
      return chain;
    }
    if (!this.mayTranslate(route)) return undefined;
    return this.read(call, id).catch((error: unknown) => {
      if (error instanceof GatewayError && error.code.startsWith('history_')) return undefined;
      throw error;
    });
  }

  private mayTranslate(route: Route): boolean {
    let translates = this.translating.get(route);
    if (translates === undefined) {
      translates = this.targetsOf(route).some((target) => !destinationOf(target).dialects.includes('responses'));
      this.translating.set(route, translates);
    }
    return translates;
  }
}
