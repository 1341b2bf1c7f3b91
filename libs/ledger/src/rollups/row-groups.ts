import type { ReportedRow } from '../rows/stored-row';
import { modelOf } from '../rows/stored-row';
import { addTo, amountsOf } from './amounts';
import { bucketOf, isTimed } from './latency';
import { plainTargetKey } from './shares';

export const HOUR_MS = 3_600_000;

/** The sum of some rows. `row` is any one of them. */
export interface RowSum {
  readonly row: ReportedRow;
  readonly sums: number[];
  /** For each bucket, how many durations and how many times to the first token fell in it. */
  readonly buckets: Map<number, [durations: number, firstTokens: number]>;
}

/** The rows that have the same hour, team, user, model, tags and `plainTargetKey`. */
export interface RowGroup extends RowSum {
  readonly targetKey: string | undefined;
  readonly byKey: Map<string, RowSum>;
  /** The rows themselves, if they have no `targetKey`. */
  readonly toSplit: ReportedRow[];
}

/** Most rows of a batch fall into a few groups, so they are summed once here and not once for each rollup. */
export function groupRows(rows: readonly ReportedRow[]): Iterable<RowGroup> {
  const groups = new Map<string, RowGroup>();
  for (const row of rows) {
    const targetKey = plainTargetKey(row);
    const id = `${Math.floor(row.time / HOUR_MS)}\0${row.team ?? ''}\0${row.user_id}\0${modelOf(row)}\0${row.tags}\0${targetKey}`;
    const amounts = amountsOf(row);
    let group = groups.get(id);
    if (group === undefined) {
      group = { row, sums: [...amounts], buckets: new Map(), targetKey, byKey: new Map(), toSplit: [] };
      groups.set(id, group);
    } else addTo(group.sums, amounts);
    let ofKey = group.byKey.get(row.key_id);
    if (ofKey === undefined) group.byKey.set(row.key_id, (ofKey = { row, sums: amounts, buckets: new Map() }));
    else addTo(ofKey.sums, amounts);
    if (targetKey === undefined) group.toSplit.push(row);
    if (!isTimed(row)) continue;
    count(group, ofKey, row.duration_ms, 0);
    if (row.first_token_ms !== null) count(group, ofKey, row.first_token_ms, 1);
  }
  return groups.values();
}

function count(group: RowSum, ofKey: RowSum, ms: number, which: 0 | 1): void {
  const bucket = bucketOf(ms);
  countsAt(group, bucket)[which]++;
  countsAt(ofKey, bucket)[which]++;
}

function countsAt({ buckets }: RowSum, bucket: number): [number, number] {
  let counts = buckets.get(bucket);
  if (counts === undefined) buckets.set(bucket, (counts = [0, 0]));
  return counts;
}
