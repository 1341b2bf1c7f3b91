import { Injectable } from '@nestjs/common';
import { Database, DatabaseError, join, sql, type Insert, type Session, type SqlValue } from '@sluice/storage';
import { insertObjects, objectMadeBy } from '../objects/object-row';
import { Outbox } from '../webhooks/outbox';
import { toEntry } from './entry';
import { ProvisionalTeamIds } from './provisional-team-ids';
import { rollUp } from './rollups';
import type { LedgerRow } from './row';
import { WildcardModels, insertServedModels, type ReportedRow } from './wildcard-models';

const BATCH = 1000;

export interface Rejected {
  readonly row: LedgerRow;
  readonly reason: string;
}

/** Puts rows in the database, each once however often it is given. */
@Injectable()
export class LedgerWriter {
  private readonly wildcards = new WildcardModels();
  private readonly teamIds = new ProvisionalTeamIds();

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  /**
   * Gives those that the database will never take. If it rejects, any of them may have been stored. `load` may
   * be called twice: rows that were kept through the wait would cost a full collection every few seconds.
   */
  async store(load: () => readonly LedgerRow[]): Promise<Rejected[]> {
    // Nearly always all are new, so looking first would be a waste.
    if ((await this.attempt((session) => this.insert(session, load()))) === undefined) return [];
    const rejected: Rejected[] = [];
    for (const batch of inBatches(load())) rejected.push(...(await this.storeWithCare(batch)));
    return rejected;
  }

  /** Leaves out those that are stored already, and halves the rest until the faulty ones are alone. */
  private async storeWithCare(rows: readonly LedgerRow[]): Promise<Rejected[]> {
    const reason = await this.attempt(async (session) => {
      const query = sql`select id from sluice.requests where id in (${join(rows.map(({ id }) => id))})`;
      const seen = new Set((await session.rows<{ id: string }>(query)).map(({ id }) => id));
      await this.insert(
        session,
        rows.filter(({ id }) => seen.size < seen.add(id).size),
      );
    });
    if (reason === undefined) return [];
    if (rows.length === 1) return rows.map((row) => ({ row, reason }));
    const half = rows.length >> 1;
    return [...(await this.storeWithCare(rows.slice(0, half))), ...(await this.storeWithCare(rows.slice(half)))];
  }

  /** Gives the reason, if it is the data that is refused. */
  private async attempt(work: (session: Session) => Promise<unknown>): Promise<string | undefined> {
    try {
      await this.database.use((session) => this.teamIds.load(session).then(() => work(session)));
      return undefined;
    } catch (error) {
      if (error instanceof DatabaseError && error.fault === 'data') return error.reason;
      throw error;
    }
  }

  /** It does not await the insert, since a suspended function would keep the rows alive until then. */
  private insert(session: Session, given: readonly LedgerRow[]): Promise<unknown> {
    return this.wildcards
      .assign(session, this.teamIds.correct(given))
      .then(({ rows, served }) =>
        session.insertAll(this.inserts(rows, served)).then(() => this.wildcards.remember(served)),
      );
  }

  private inserts(rows: readonly ReportedRow[], servedModels: readonly string[]): Insert[] {
    return [
      ...requests(rows),
      insertObjects(rows.filter(({ details }) => details !== undefined).flatMap(objectMadeBy)),
      this.outbox.messages('export', 'ledger.requests', () => inBatches(rows.map(toEntry))),
      ...rollUp(rows),
      insertServedModels(servedModels),
    ];
  }
}

/** One insert for each set of optional fields, so that the many rows without them bind fewer values. */
function requests(rows: readonly ReportedRow[]): Insert[] {
  const shapes: ReportedRow[][] = [[], [], [], []];
  for (const row of rows)
    shapes[Number(row.details !== undefined) + 2 * Number(row.report_model !== undefined)]?.push(row);
  return shapes.map((alike) => ({
    table: 'sluice.requests',
    columns: Object.keys(alike[0] ?? {}),
    then: '',
    rows: alike.map((row) => Object.values(row) as SqlValue[]),
  }));
}

function inBatches<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, i) => items.slice(i * BATCH, (i + 1) * BATCH));
}
