import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { GatewayError, invalidRequest } from '@sluice/core';
import { findReferences } from '@sluice/dialects';
import type { Guard } from '@sluice/guardrails';
import { ConversationMemory } from '@sluice/memory';
import { Objects, factsOf, objectRow, snapshotOf, type FileFacts, type ObjectRow } from '@sluice/provider-objects';
import type { Exchange } from '../exchange';
import type { Answer, Work } from '../work';

/** Keeps each tenant to its own files, batches and stored responses, although all share the providers' accounts. */
@Injectable()
export class Ownership {
  constructor(
    private readonly objects: Objects,
    private readonly memory: ConversationMemory,
    private readonly spending: Spending,
  ) {}

  /** Another tenant's gets the same 404 as one that never was. */
  async own({ caller }: Exchange, kind: ObjectRow['kind'], id: string, param?: string): Promise<ObjectRow> {
    const row = await this.objects.own(caller.tenant, kind, id);
    if (row === undefined || row.deleted_at !== null) throw missing(kind, id, param);
    return row;
  }

  async checkReferences(exchange: Exchange, { request, text }: Work, guard: Guard | undefined): Promise<void> {
    if (!request.namesObjects || text === undefined) return;
    const ids = findReferences(text.body.join());
    // A conversation that this tenant is known to be holding needs no database.
    const isOnlyPrevious = ids.length === 1 && request.state?.param === 'previous_response_id';
    if (isOnlyPrevious && (await this.memory.findIssuer(exchange.caller.tenant, request.state.keys))) return;
    checkRead(await this.pinTo(exchange, ids), guard);
  }

  /**
   * Holds the request to the provider that has these, and gives the caller's own among them. Throws at another tenant's, or a deleted one.
   * One that the gateway never saw was made at the provider, and is for the provider to judge.
   */
  async pinTo(exchange: Exchange, ids: readonly string[]): Promise<ObjectRow[]> {
    const rows = ids.length === 0 ? [] : await this.objects.withIds(ids, exchange.caller.tenant);
    const own = rows.filter(({ tenant, deleted_at }) => tenant === exchange.caller.tenant && deleted_at === null);
    const ownIds = new Set(own.map(({ id }) => id));
    const foreign = rows.find(({ id }) => !ownIds.has(id));
    if (foreign !== undefined) throw missing(foreign.kind, foreign.id);
    if (new Set(own.map(({ provider }) => provider)).size > 1)
      throw invalidRequest(
        'unknown_provider_state',
        'The request refers to things that are kept at different providers.',
      );
    exchange.keeper = own[0]?.provider;
    return own;
  }

  /** Makes a new file or job known to every replica now. If that fails, the journal still brings it. */
  async register({ record, caller }: Exchange, answer: Answer): Promise<void> {
    const made = record.details?.object;
    if (made === undefined || (made.kind === 'response' && made.held === undefined)) return;
    const maker = {
      key_id: caller.keyId,
      team: caller.teamId ?? null,
      model: record.model as string,
      request_id: record.id,
    };
    await this.objects
      .add([objectRow(made, maker, made.kind === 'response' ? null : snapshotOf(answer))])
      .then(() => this.spending.reread(caller.budgets.map(({ account }) => account)))
      .catch(() => undefined);
  }
}

/** Throws if one of these files could carry text past a guardrail. Images are not read inline either. */
export function checkRead(rows: readonly ObjectRow[], guard: Guard | undefined): void {
  for (const row of rows.filter(({ kind }) => kind === 'file')) {
    const { purpose, guardrails } = factsOf<FileFacts>(row);
    if (purpose !== 'vision') guard?.checkUnread(`did not read the file "${row.id}" when it was uploaded`, guardrails);
  }
}

export function missing(kind: string, id: string, param?: string, hint = ''): GatewayError {
  const message = `There is no ${kind} "${id.slice(0, 200)}".${hint}`;
  return new GatewayError({ kind: 'request', status: 404, code: `${kind}_not_found`, message, param });
}
