import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { batchPerTick } from '@sluice/core';
import { DatabaseError, type Database } from '@sluice/storage';
import { HashFilter } from '../hash-filter';
import type { CustomerRow } from './customer-row';
import { CustomerRepository } from './customer.repository';

const PAGE_SIZE = 2000;
const BATCH_SIZE = 100;
const NONE: readonly CustomerRow[] = [];

/**
 * An LRU cache of stored customers, with a Bloom filter of all of them. A made-up id therefore costs neither memory nor
 * a query.
 */
export class CustomerCache {
  /** Absent while no customer is known to be stored. */
  private filter: HashFilter | undefined = undefined;
  /** The last code that the filter has been filled up to, or `undefined` when the filter is complete. */
  private filledTo: string | undefined = undefined;
  private readonly records: LRUCache<string, readonly CustomerRow[]>;
  /** The reads that are under way, with the records of each customer that have been seen since its read began. */
  private readonly reading = new Map<string, { rows: readonly CustomerRow[]; readonly done: Promise<void> }>();
  private readonly readBatched = batchPerTick<string>(BATCH_SIZE, (codes) => this.read(codes));

  constructor(
    private readonly database: Database,
    size: number,
  ) {
    this.records = new LRUCache({ maxSize: size, sizeCalculation: (rows) => Math.max(rows.length, 1) });
  }

  get isEmpty(): boolean {
    return this.filter === undefined;
  }

  /** Returns a customer's records in all teams. The result is a promise if it needs the database, and a 503 without. */
  find(code: string): readonly CustomerRow[] | Promise<readonly CustomerRow[]> {
    if (this.filter === undefined) return NONE;
    const cached = this.records.get(code);
    if (cached !== undefined) return cached;
    if (this.filledTo === undefined && !this.filter.mayHave(hash('sha256', code))) return NONE;
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    let read = this.reading.get(code);
    if (read === undefined) {
      read = { rows: NONE, done: this.readBatched(code).finally(() => this.reading.delete(code)) };
      this.reading.set(code, read);
    }
    return read.done.then(() => read.rows);
  }

  /** Reads the first page of customers, and caches them so that they work during a database outage. */
  async start(): Promise<void> {
    const repository = new CustomerRepository(this.database);
    const codes = await repository.codesAfter('', PAGE_SIZE);
    const rows = await repository.findByCodes(codes);
    for (const row of rows) this.records.set(row.code, withRow(this.records.get(row.code) ?? NONE, row));
    this.addPage(codes);
  }

  /** Adds the next page of customers to the filter. Returns false if it was complete already. */
  async fillMore(): Promise<boolean> {
    if (this.filledTo === undefined) return false;
    this.addPage(await new CustomerRepository(this.database).codesAfter(this.filledTo, PAGE_SIZE));
    return true;
  }

  async applyChanges(from: number, head: number): Promise<void> {
    for (let after = from; after < head;) {
      const rows = await new CustomerRepository(this.database).changedAfter(after, PAGE_SIZE);
      for (const row of rows) this.update(row);
      after = rows[PAGE_SIZE - 1]?.revision ?? head;
    }
  }

  private update(row: CustomerRow): void {
    const { code } = row;
    const digest = hash('sha256', code);
    const filter = (this.filter ??= new HashFilter());
    const isFirstRecord = this.filledTo === undefined && !filter.mayHave(digest);
    const known = isFirstRecord ? NONE : this.records.peek(code);
    const read = this.reading.get(code);
    filter.add(digest);
    if (known !== undefined) this.records.set(code, withRow(known, row));
    if (read !== undefined) read.rows = withRow(read.rows, row);
  }

  private addPage(codes: readonly string[]): void {
    for (const code of codes) (this.filter ??= new HashFilter()).add(hash('sha256', code));
    this.filledTo = codes[PAGE_SIZE - 1];
  }

  private async read(codes: readonly string[]): Promise<void> {
    const rows = await new CustomerRepository(this.database).findByCodes(codes);
    for (const code of codes) {
      const read = this.reading.get(code);
      if (read === undefined) continue;
      read.rows = rows.filter((row) => row.code === code).reduce(withRow, read.rows);
      this.records.set(code, read.rows);
    }
  }
}

/** Adds a record to those of its customer, unless they have a newer one for the same team. */
function withRow(rows: readonly CustomerRow[], row: CustomerRow): readonly CustomerRow[] {
  const known = rows.find(({ team }) => team === row.team);
  return known !== undefined && known.revision >= row.revision ? rows : rows.filter((old) => old !== known).concat(row);
}
