import { Injectable } from '@nestjs/common';
import { Database, DatabaseError, join, sql, type Insert, type Session, type SqlValue } from '@sluice/storage';
import { insertObjects, objectMadeBy } from '../objects/object-row';
import { Outbox } from '../webhooks/outbox';
import { toEntry } from './entry';
import { rollUp } from './rollups';
import type { LedgerRow } from './row';

const BATCH = 1000;

export interface Rejected {
  readonly row: LedgerRow;
  readonly reason: string;
}

/** Puts rows in the database, each once however often it is given. */
@Injectable()
export class LedgerWriter {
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
      await this.database.use(work);
      return undefined;
    } catch (error) {
      if (error instanceof DatabaseError && error.fault === 'data') return error.reason;
      throw error;
    }
  }

  private insert(session: Session, rows: readonly LedgerRow[]): Promise<unknown> {
    const detailed = rows.filter(({ details }) => details !== undefined);
    return session.insertAll([
      requests(detailed.length === 0 ? rows : rows.filter(({ details }) => details === undefined)),
      requests(detailed),
      insertObjects(detailed.flatMap(objectMadeBy)),
      this.outbox.messages('export', 'ledger.requests', () => inBatches(rows.map(toEntry))),
      ...rollUp(rows),
    ]);
  }
}

/** The rows must all have the same fields. */
function requests(rows: readonly LedgerRow[]): Insert {
  const values = rows.map((row) => Object.values(row) as SqlValue[]);
  return { table: 'sluice.requests', columns: Object.keys(rows[0] ?? {}), then: '', rows: values };
}

function inBatches<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, i) => items.slice(i * BATCH, (i + 1) * BATCH));
}
