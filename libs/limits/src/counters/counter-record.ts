import type { Counter } from './counter';

/** The cells with which every counter starts, as offsets from the counter's position. */
const CODE = 0;
const SIZE = 1;
/** The time after which the counter may be deleted. */
export const EXPIRY = 2;
export const HEADER_CELLS = 3;

/** The fraction makes V8 store the cells as plain doubles from the start. */
const SPARE_CELLS = [0.5, 0, 0, 0, 0, 0];

/**
 * All the counters of one account or target, one after another in one array of numbers. With many busy keys, this takes
 * a third of the memory that an object for each counter would, and a request touches few lines of the processor's cache.
 */
export class CounterRecord {
  cells: number[] = SPARE_CELLS.slice();
  private size = 0;

  /** Returns the position of a counter, which starts as `stateCells` zeros. Any insertion or removal outdates it. */
  find({ code }: Counter, stateCells: number): number {
    let at = 0;
    while (at < this.size && this.cells[at + CODE] !== code) at += this.cells[at + SIZE] as number;
    if (at < this.size) return at;
    this.open(at, HEADER_CELLS + stateCells);
    this.cells[at + CODE] = code;
    this.cells[at + SIZE] = HEADER_CELLS + stateCells;
    return at;
  }

  get(index: number): number {
    return this.cells[index] as number;
  }

  add(index: number, amount: number): void {
    (this.cells[index] as number) += amount;
  }

  /** Returns the index just after the counter's last cell. */
  endOf(at: number): number {
    return at + this.get(at + SIZE);
  }

  /** Adds zeros at the end of a counter, and returns the index of the first. */
  append(at: number, count: number): number {
    const end = this.endOf(at);
    this.open(end, count);
    this.add(at + SIZE, count);
    return end;
  }

  /** Removes some of a counter's cells. */
  remove(at: number, from: number, count: number): void {
    this.add(at + SIZE, -count);
    this.close(from, count);
  }

  /** Deletes the counters that have expired, and returns true if none is left. */
  dropExpired(now: number): boolean {
    for (let at = 0; at < this.size;) {
      if (this.get(at + EXPIRY) <= now) this.close(at, this.get(at + SIZE));
      else at = this.endOf(at);
    }
    return this.size === 0;
  }

  private open(from: number, count: number): void {
    // A push would leave half as much again in spare capacity, in every key's record.
    while (this.size + count > this.cells.length) this.cells = this.cells.concat(SPARE_CELLS);
    const { cells } = this;
    for (let i = this.size - 1; i >= from; i--) cells[i + count] = cells[i] as number;
    for (let i = from; i < from + count; i++) cells[i] = 0;
    this.size += count;
  }

  private close(from: number, count: number): void {
    const { cells } = this;
    this.size -= count;
    for (let i = from; i < this.size; i++) cells[i] = cells[i + count] as number;
  }
}
