import type { ReportedRow } from '../rows/stored-row';
import { modelOf } from '../rows/stored-row';
import { addTo, amountsOf } from './amounts';
import { bucketOf, isTimed } from './latency';

export const HOUR_MS = 3_600_000;

/** The sum of some rows. */
export interface RowSum {
  readonly sums: number[];
  /** For each bucket, how many durations and how many times to the first token fell in it. */
  readonly buckets: Map<number, [durations: number, firstTokens: number]>;
}

/** The rows that have the same hour, team, user, model, tags and `plainTargetKey`. `row` is any one of them. */
export interface RowGroup extends RowSum {
  readonly row: ReportedRow;
  readonly targetKey: string | undefined;
  readonly byKey: Map<string, RowSum>;
}

/** Most rows of a batch fall into a few groups, so they are summed once here and not once for each rollup. */
export class RowGroups {
  /** The number of sums by key, in all the groups together. */
  size = 0;
  private readonly groups = new Map<string, RowGroup>();

  values(): Iterable<RowGroup> {
    return this.groups.values();
  }

  add(row: ReportedRow, targetKey: string | undefined): void {
    const id = `${Math.floor(row.time / HOUR_MS)}\0${row.team ?? ''}\0${row.user_id}\0${modelOf(row)}\0${row.tags}\0${targetKey}`;
    const amounts = amountsOf(row);
    let group = this.groups.get(id);
    if (group === undefined)
      this.groups.set(id, (group = { row, sums: [...amounts], buckets: new Map(), targetKey, byKey: new Map() }));
    else addTo(group.sums, amounts);
    let ofKey = group.byKey.get(row.key_id);
    if (ofKey === undefined) {
      group.byKey.set(row.key_id, (ofKey = { sums: amounts, buckets: new Map() }));
      this.size++;
    } else addTo(ofKey.sums, amounts);
    if (!isTimed(row)) return;
    count(group, ofKey, row.duration_ms, 0);
    if (row.first_token_ms !== null) count(group, ofKey, row.first_token_ms, 1);
  }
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
