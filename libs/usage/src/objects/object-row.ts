import { accountOf, type MadeObject } from '@sluice/core';
import type { Insert } from '@sluice/storage';
import { detailsOf, type LedgerRow } from '../ledger/row';

/** Who owns a file, a batch or a stored response, and where it is. */
export interface ObjectRow {
  /** The provider's own. */
  readonly id: string;
  readonly tenant: string;
  readonly kind: MadeObject['kind'];
  readonly provider: string;
  readonly key_id: string;
  readonly team: string | null;
  /** As the client named it. */
  readonly model: string;
  /** Of the request that made it, which also says when. */
  readonly request_id: string;
  /** JSON. */
  readonly facts: string | null;
  /** The provider's JSON for it when last seen, for lists. */
  readonly snapshot: string | null;
  readonly deleted_at: number | null;
  /** These two are null unless it is work that has yet to be billed. */
  readonly held: number | null;
  readonly due_at: number | null;
  /** What an unbilled job holds of its owners' daily token limits. */
  readonly held_tokens: number | null;
  /** Since when every attempt to read an unbilled job from its provider has failed. */
  readonly missing_since: number | null;
  /** The id of the ledger row that bills it. It is fixed before that row is written, so that there is only one. */
  readonly bill_id: string | null;
}

export type Maker = Pick<ObjectRow, 'key_id' | 'team' | 'model' | 'request_id'>;

export function objectRow(
  made: MadeObject,
  { key_id, team, model, request_id }: Maker,
  snapshot: string | null,
): ObjectRow {
  return {
    id: made.id,
    tenant: team === null ? accountOf('key', key_id) : accountOf('team', team),
    kind: made.kind,
    provider: made.provider,
    key_id,
    team,
    model,
    request_id,
    facts: made.facts === undefined ? null : JSON.stringify(made.facts),
    snapshot,
    deleted_at: null,
    held: made.held ?? null,
    due_at: made.held === undefined ? null : Date.now(),
    held_tokens: made.heldTokens || null,
    missing_since: null,
    bill_id: null,
  };
}

/** An object travels through the journal with its request, so that no crash or outage leaves it without an owner or a bill. */
export function objectMadeBy(row: LedgerRow): ObjectRow[] {
  const made = row.details?.includes('"object":') ? detailsOf(row).object : undefined;
  return made === undefined ? [] : [objectRow(made, { ...row, request_id: row.id }, null)];
}

export function insertObjects(rows: readonly ObjectRow[]): Insert {
  const values = rows.map((row) => Object.values(row) as (string | number | null)[]);
  return { table: 'sluice.objects', columns: Object.keys(rows[0] ?? {}), then: 'on conflict do nothing', rows: values };
}
