import type { Change, KeyRow } from '@sluice/auth';

/** What an adapter adds to a change. */
export interface Extension<Row> {
  /** Runs inside the transaction, and may throw to undo it. A creation or an update takes what it gives as more input. */
  prepare?(change: Change, id: string, before: Row | undefined): Promise<object>;
}

export interface KeyExtension extends Extension<KeyRow> {
  /** In place of a random one. The adapter checks that it is long enough, and not in use. */
  readonly secret?: string;
}
