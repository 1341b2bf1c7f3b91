import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { GatewayError, invalidRequest } from '@sluice/core';
import type { RequestGuardrails } from '@sluice/guardrails';
import {
  ProviderObjects,
  factsOf,
  objectRow,
  snapshotOf,
  type FileFacts,
  type ObjectRow,
} from '@sluice/provider-objects';
import type { Call } from '../../call/call';
import type { ResponseBody } from '../../call/call-response';

/** Keeps each tenant to its own files, batches and stored responses, although all share the providers' accounts. */
@Injectable()
export class Ownership {
  constructor(
    private readonly objects: ProviderObjects,
    private readonly spending: Spending,
  ) {}

  /** Returns the principal's own object. Another tenant's object gets the same 404 as one that does not exist. */
  async own({ principal }: Call, kind: ObjectRow['kind'], id: string, param?: string): Promise<ObjectRow> {
    const row = await this.objects.own(principal.ownerId, kind, id);
    if (row === undefined || row.deleted_at !== null) throw objectNotFound(kind, id, param);
    return row;
  }

  /**
   * Pins the call to the provider that stores these objects, and returns those that the principal owns. Throws for a
   * deleted object or another tenant's. An id that the gateway has never seen is left for the provider to judge.
   */
  async pinTo(call: Call, ids: readonly string[]): Promise<ObjectRow[]> {
    const rows = ids.length === 0 ? [] : await this.objects.withIds(ids, call.principal.ownerId);
    const own = rows.filter(({ tenant, deleted_at }) => tenant === call.principal.ownerId && deleted_at === null);
    const ownIds = new Set(own.map(({ id }) => id));
    const foreign = rows.find(({ id }) => !ownIds.has(id));
    if (foreign !== undefined) throw objectNotFound(foreign.kind, foreign.id);
    if (new Set(own.map(({ provider }) => provider)).size > 1)
      throw invalidRequest(
        'unknown_provider_state',
        'The request refers to things that are kept at different providers.',
      );
    call.routing.pinnedProvider = own[0]?.provider;
    return own;
  }

  /** Stores a new file or job at once, so that every replica knows it. If that fails, it is stored from the journal later. */
  async register({ record, principal }: Call, body: ResponseBody): Promise<void> {
    const created = record.details?.object;
    if (created === undefined || (created.kind === 'response' && created.held === undefined)) return;
    const creator = {
      ...principal.payer,
      model: record.model as string,
      request_id: record.id,
    };
    await this.objects
      .add([objectRow(created, creator, created.kind === 'response' ? null : snapshotOf(body))])
      .then(() => this.spending.reread(created.holders ?? []))
      .catch(() => undefined);
  }
}

/** Throws if one of these files could carry text past a guardrail. Images pass, as inline images do. */
export function checkFilesWereScanned(rows: readonly ObjectRow[], requestGuardrails: RequestGuardrails): void {
  for (const row of rows.filter(({ kind }) => kind === 'file')) {
    const { purpose, guardrails } = factsOf<FileFacts>(row);
    if (purpose !== 'vision')
      requestGuardrails.checkUnread(`did not read the file "${row.id}" when it was uploaded`, guardrails);
  }
}

export function objectNotFound(kind: string, id: string, param?: string, hint = ''): GatewayError {
  const message = `There is no ${kind} "${id.slice(0, 200)}".${hint}`;
  return new GatewayError({ kind: 'request', status: 404, code: `${kind}_not_found`, message, param });
}
