import { hash } from 'node:crypto';
import type { Receipt, TargetRepository } from './target.repository';
import type { Totals } from './totals';
import { MoveError, type Table } from './values';
import type { WorkingCopy } from './working-copy';

/** The tables that have rows once a gateway has merely started. A row in any other table is data that must be kept. */
const FILLED_AT_START: ReadonlySet<string> = new Set(['revision', 'backfill', 'team_ids', 'replicas']);
/** A running gateway reports every second. */
const SILENT_SECONDS = 15;

const ELSEWHERE = 'Use an empty database, or another schema in SLUICE_DATABASE_SCHEMA.';

export function digestOf(totals: ReadonlyMap<string, Totals>): string {
  return hash('sha256', JSON.stringify([...totals].filter(([name]) => !FILLED_AT_START.has(name))));
}

/** True if the target has had a finished move of the source as it is now. */
export function isMoved(receipt: Receipt | undefined, source: Omit<Receipt, 'digest'>): receipt is Receipt {
  return (
    receipt?.source_created_at === source.source_created_at &&
    [receipt.last_use, receipt.last_use_with_journal].includes(source.last_use)
  );
}

/** Returns the reason, if there is one, for which the target's rows must not be replaced by the source's. */
export async function whyNotReplaceable(
  target: TargetRepository,
  tables: readonly Table[],
  { source, identity }: WorkingCopy,
): Promise<MoveError | undefined> {
  const receipt = await target.receipt();
  const filled: string[] = [];
  for (const table of tables)
    if (!FILLED_AT_START.has(table.name) && (await target.hasRows(table))) filled.push(table.name);
  if (filled.length > 0) {
    if (receipt?.source_created_at !== identity.source_created_at)
      return new MoveError(
        `PostgreSQL already has Sluice data of its own (in ${filled.join(', ')}), and two stores cannot be merged. ${ELSEWHERE}`,
      );
    const totals = new Map<string, Totals>();
    for (const table of tables) totals.set(table.name, await target.totals(table));
    if (digestOf(totals) !== receipt.digest)
      return new MoveError(
        `Both the embedded database and PostgreSQL have changed since the move, and they cannot be merged. To keep PostgreSQL's data, move sluice.db out of the data folder. To keep the embedded database's, move it again. ${ELSEWHERE}`,
      );
    // The source may be an older backup, or a gateway on PostgreSQL may have emptied the journal that was moved.
    const lastRequest = await target.lastRequestId();
    if (identity.last_use < receipt.last_use || (lastRequest !== undefined && !source.hasRequest(lastRequest)))
      return new MoveError(`PostgreSQL has data from an earlier move that this data folder lacks. ${ELSEWHERE}`);
  }
  if (!(await target.hasReplicaSince(Date.now() - SILENT_SECONDS * 1000))) return undefined;
  return new MoveError(
    `A gateway is running on PostgreSQL, and would not see what is copied. Stop it, and run this again. One that was killed counts as running for ${SILENT_SECONDS} seconds.`,
  );
}
