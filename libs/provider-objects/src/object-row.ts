import { ByteList, tenantOf, type CreatedObject } from '@sluice/core';
import { detailsOf, type LedgerRow } from '@sluice/ledger';

const MAX_SNAPSHOT_SIZE = 64 * 1024;

/** A file, a batch or a stored response: who owns it, and which provider keeps it. */
export interface ObjectRow {
  /** The id that the provider gave the object. */
  readonly id: string;
  readonly tenant: string;
  readonly kind: CreatedObject['kind'];
  readonly provider: string;
  readonly key_id: string;
  readonly team: string | null;
  readonly user_id: string | null;
  /** The model as the client named it. */
  readonly model: string;
  /** The id of the request that created the object. The id also encodes the time. */
  readonly request_id: string;
  /** `FileFacts` or `JobFacts`, as JSON. */
  readonly facts: string | null;
  /** The provider's latest JSON for the object, from which lists are served. */
  readonly snapshot: string | null;
  readonly deleted_at: number | null;
  /** For a job, a JSON list of the holders that it is charged to. */
  readonly holders: string | null;
  /** What an unbilled job holds of its accounts' budgets. This and `due_at`, its next poll, are otherwise null. */
  readonly held: number | null;
  readonly due_at: number | null;
  /** What an unbilled job holds of its accounts' daily token limits. */
  readonly held_tokens: number | null;
  /** The time since which every poll of an unbilled job has failed. */
  readonly missing_since: number | null;
  /** The id of the ledger row that bills the job. The id is chosen before that row is written, so there is only one. */
  readonly bill_id: string | null;
}

export type Creator = Pick<ObjectRow, 'key_id' | 'team' | 'user_id' | 'model' | 'request_id'>;

export function objectRow(
  created: CreatedObject,
  { key_id, team, user_id, model, request_id }: Creator,
  snapshot: string | null,
): ObjectRow {
  return {
    id: created.id,
    tenant: tenantOf({ key_id, team, user_id }),
    kind: created.kind,
    provider: created.provider,
    key_id,
    team,
    user_id,
    model,
    request_id,
    facts: created.facts === undefined ? null : JSON.stringify(created.facts),
    snapshot,
    deleted_at: null,
    holders: created.holders === undefined ? null : JSON.stringify(created.holders),
    held: created.held ?? null,
    due_at: created.held === undefined ? null : Date.now(),
    held_tokens: created.heldTokens || null,
    missing_since: null,
    bill_id: null,
  };
}

/**
 * Returns the object that a request created, if any. The object goes through the journal with its request, so that no
 * crash or outage leaves it without an owner or a bill.
 */
export function objectsCreatedBy(row: LedgerRow): ObjectRow[] {
  const created = row.details?.includes('"object":') ? detailsOf(row).object : undefined;
  return created === undefined ? [] : [objectRow(created, { ...row, request_id: row.id }, null)];
}

/** Returns a provider's response as the text to keep for lists, or null if it is too large or was streamed. */
export function snapshotOf(response: ByteList | string): string | null {
  return response instanceof ByteList && response.length <= MAX_SNAPSHOT_SIZE
    ? response.join().toString().trim()
    : null;
}

/** Returns the object's path in its provider's API. */
export function pathTo(collection: string, { id }: ObjectRow, rest = ''): string {
  return `/${collection}/${encodeURIComponent(id)}${rest}`;
}
