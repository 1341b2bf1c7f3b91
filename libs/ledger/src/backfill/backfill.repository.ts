import { Sql, join, sql, type Session } from '@sluice/storage';
import type { StoredRow } from '../rows/stored-row';

/** The values of `requests.backfill`, which is null in the rows that this release stores. */
export const BEFORE_UPGRADE = 1;
const SINCE_UPGRADE = new Sql('2');
const DONE = new Sql('3');

type Reader = Pick<Session, 'rows'>;

export interface BackfillState {
  /** The highest id that is left of the requests from before the upgrade. Null if none is left. */
  readonly last_id: string | null;
  /** The id of any request that an earlier release has stored since the upgrade, and that is left. */
  readonly late_id: string | null;
}

export async function readBackfillState(reader: Reader): Promise<BackfillState> {
  const [state] = await reader.rows<BackfillState>(sql`select last_id,
    (select id from sluice.requests where backfill = ${SINCE_UPGRADE} order by id limit 1) as late_id from sluice.backfill`);
  return state as BackfillState;
}

/** Makes the transaction wait for any other that rewrites stored requests: a step of the backfill or of a repricing. */
export async function lockStoredRequests(session: Session): Promise<void> {
  await session.run(sql`update sluice.backfill set id = id`);
}

/** Returns the next requests from `lastId` down, and records that they have been taken. */
export async function takeOldRequests(session: Session, lastId: string, limit: number): Promise<StoredRow[]> {
  const rows = await session.rows<StoredRow>(
    sql`select * from sluice.requests where id <= ${lastId} order by id desc limit ${limit + 1}`,
  );
  await session.run(sql`update sluice.backfill set last_id = ${rows[limit]?.id ?? null}`);
  return rows.slice(0, limit).filter(({ backfill }) => backfill === BEFORE_UPGRADE);
}

/** Returns requests that an earlier release has stored since the upgrade, and records that they have been taken. */
export async function takeLateRequests(session: Session, limit: number): Promise<StoredRow[]> {
  const rows = await session.rows<StoredRow>(
    sql`select * from sluice.requests where backfill = ${SINCE_UPGRADE} order by id limit ${limit}`,
  );
  if (rows.length > 0)
    await session.run(
      sql`update sluice.requests set backfill = ${DONE} where id in (${join(rows.map(({ id }) => id))})`,
    );
  return rows;
}
