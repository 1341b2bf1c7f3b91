import { Sql, allOf, join, sql, type Session } from '@sluice/storage';
import { mentions } from '../rows/attempts.repository';
import type { StoredRow } from '../rows/stored-row';

/** The most requests that one statement looks through for a model. */
const MAX_SCANNED = 10_000;

export interface RepricingRow {
  readonly id: string;
  readonly created_at: number;
  readonly actor: string;
  readonly from_time: number;
  readonly to_time: number;
  readonly model: string | null;
  readonly reason: string;
  readonly dry_run: number;
  /** Every request up to this id has been repriced. */
  readonly after_id: string;
  /** The JSON of the `RepricingFigures` so far. */
  readonly figures: string;
  /** The process that made the latest step, and when it did. */
  readonly worker: string;
  readonly updated_at: number;
  readonly completed_at: number | null;
}

type Reader = Pick<Session, 'rows'>;

export async function findRepricing(reader: Reader, id: string): Promise<RepricingRow | undefined> {
  return (await reader.rows<RepricingRow>(sql`select * from sluice.repricings where id = ${id}`))[0];
}

export function findRunningRepricings(reader: Reader): Promise<RepricingRow[]> {
  return reader.rows(sql`select * from sluice.repricings where completed_at is null order by id`);
}

/** Returns one page of the repricings that were not dry runs, newest first. */
export function listRepricings(reader: Reader, after: string | undefined, limit: number): Promise<RepricingRow[]> {
  const where = allOf(sql`dry_run = 0`, after !== undefined && sql`id < ${after}`);
  return reader.rows(sql`select * from sluice.repricings where ${where} order by id desc limit ${limit}`);
}

export async function insertRepricing(session: Session, row: RepricingRow): Promise<void> {
  const columns = new Sql(Object.keys(row).join());
  await session.run(sql`insert into sluice.repricings (${columns}) values (${join(Object.values(row) as string[])})`);
}

export async function saveProgress(session: Session, row: RepricingRow): Promise<void> {
  await session.run(sql`update sluice.repricings set after_id = ${row.after_id}, figures = ${row.figures},
    worker = ${row.worker}, updated_at = ${row.updated_at}, completed_at = ${row.completed_at} where id = ${row.id}`);
}

export async function deleteDryRunsBefore(session: Session, time: number): Promise<void> {
  await session.run(sql`delete from sluice.repricings where dry_run = 1 and completed_at < ${time}`);
}

/** Returns a repricing's next requests before `endId`, and the id to continue after, which is absent at the end. */
export async function readNextRequests(
  session: Session,
  { after_id, model }: RepricingRow,
  endId: string,
  limit: number,
): Promise<{ rows: StoredRow[]; lastId: string | undefined }> {
  const range = sql`id > ${after_id} and id < ${endId}`;
  const [edge] =
    model === null
      ? []
      : await session.rows<{ id: string }>(
          sql`select id from sluice.requests where ${range} order by id limit 1 offset ${MAX_SCANNED}`,
        );
  const where = allOf(
    range,
    edge && sql`id <= ${edge.id}`,
    model !== null && sql`(model = ${model} or ${mentions(session.kind, model)})`,
  );
  const rows = await session.rows<StoredRow>(
    sql`select * from sluice.requests as r where ${where} order by id limit ${limit}`,
  );
  return { rows, lastId: rows[limit - 1]?.id ?? edge?.id };
}

/** Returns the kind of job that each of these bills is for. The ledger only reads the table `objects`. */
export async function findJobKinds(
  session: Session,
  rows: readonly StoredRow[],
): Promise<Map<string, 'batch' | 'response'>> {
  const ids = rows
    .filter(({ endpoint }) => endpoint === 'job')
    .flatMap(
      ({ attempts }) => (JSON.parse(attempts) as { provider_request_id?: string }[])[0]?.provider_request_id ?? [],
    );
  if (ids.length === 0) return new Map();
  const jobs = await session.rows<{ bill_id: string; kind: 'batch' | 'response' }>(
    sql`select bill_id, kind from sluice.objects where id in (${join(ids)}) and bill_id is not null`,
  );
  return new Map(jobs.map(({ bill_id, kind }) => [bill_id, kind]));
}

/** Stores the new costs of rows, which must be in the order of their ids. */
export async function updateCosts(session: Session, rows: readonly StoredRow[]): Promise<void> {
  const [first, last] = [rows[0], rows.at(-1)];
  if (first === undefined || last === undefined) return;
  const values = rows.map(
    (row) =>
      sql`(${join([row.id, row.cost, row.unpriced, row.price_version, row.attempts, row.details ?? null, row.original])})`,
  );
  await session.run(sql`update sluice.requests as r set cost = cast(v.column2 as bigint),
      unpriced = cast(v.column3 as smallint), price_version = v.column4, attempts = v.column5, details = v.column6,
      original = v.column7
    from (values ${join(values)}) as v where r.id = v.column1 and r.id >= ${first.id} and r.id <= ${last.id}`);
}
