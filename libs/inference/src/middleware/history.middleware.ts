import { Injectable } from '@nestjs/common';
import { ENDPOINTS, type EndpointSpec } from '@sluice/core';
import { GATEWAY_ID_MARKER, itemKey } from '@sluice/dialects';
import { ConversationMemory } from '@sluice/memory';
import { Router } from '@sluice/routing';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { ResponseHistory } from '../history/response-history';
import type { Middleware, Next } from './middleware';

/**
 * Keeps a turn of a Responses conversation as the guardrails left it, before its client gets the last event. A turn
 * that cannot be kept is still delivered, and the request that continues it is refused.
 */
@Injectable()
export class HistoryMiddleware implements Middleware {
  constructor(
    private readonly history: ResponseHistory,

    private readonly memory: ConversationMemory,
    private readonly router: Router,
  ) {}

  servesEndpoint(endpoint: EndpointSpec): boolean {
    return endpoint === ENDPOINTS.responses;
  }

  appliesTo(call: Call, routed: RoutedRequest): boolean {
    return this.history.keeps(call, routed);
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const inputKey = `input ${call.record.id}`;
    const { isWritten } = await this.writeInput(call, routed, inputKey);
    let isKept = false;
    try {
      const body = await next(routed);
      isKept = (await isWritten) && (await this.writeTurn(call, routed, inputKey, body).catch(() => false));
      return body;
    } finally {
      if (!isKept) isWritten.then(() => this.history.turnsOf(call).deleteInput(inputKey)).catch(() => undefined);
    }
  }

  /** The input is stored while the provider works, so that no stream has to hold it in memory until it ends. */
  private async writeInput(call: Call, routed: RoutedRequest, key: string): Promise<{ isWritten: Promise<boolean> }> {
    const items = await this.history.addedInput(call, routed);
    const turns = this.history.turnsOf(call);
    return { isWritten: turns.writeInput(key, items).catch(() => false) };
  }

  private async writeTurn(call: Call, routed: RoutedRequest, inputKey: string, body: ResponseBody): Promise<boolean> {
    const response = await this.history.readFinished(call, body);
    if (response === undefined) return false;
    const { id, isStored, output, rest } = response;
    if (id.includes(GATEWAY_ID_MARKER) && routed.requestGuardrails?.output) await this.replaceItems(call, output);
    const { provider, model } = call.response.servedBy ?? {};
    const targets = this.router.targetsOf(routed.route);
    const target = targets.find((each) => each.config.provider.name === provider && each.model === model)?.id;
    const holder = isStored && !id.includes(GATEWAY_ID_MARKER) ? provider : undefined;
    const ancestors = this.history.ancestorsOf(call);
    await this.history.turnsOf(call).write({ id, ancestors, inputKey, target, holder, output, rest });
    this.history.noteKept(call, id);
    return true;
  }

  /** Translation remembers its items before the output guardrails run, and an `item_reference` must not undo those. */
  private async replaceItems(call: Call, output: string): Promise<void> {
    const memory = this.memory.of(call.principal.ownerId);
    for (const [id, json] of await this.history.itemsOf(call, output)) memory.remember(itemKey(id), json);
  }
}
