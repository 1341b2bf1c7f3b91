import { BatchReply, type VerdictPosition } from './batch-reply';
import { reservedAmountOf } from './counter';
import { ACTIONS } from './counters.lua';
import type { SharedRecord, SharedReservation } from './shared-record';

/** The arguments of one step. `ACTIONS` says what each action does with them. */
export interface Step {
  readonly action: (typeof ACTIONS)[keyof typeof ACTIONS];
  readonly time: number;
  readonly requests: number;
  readonly tokens: number;
  readonly slots: number;
  readonly cost: number;
  /** An amount to add to the budget's spend. */
  readonly spend: number;
}

/** The arguments of one run of the counters script. The script makes all the changes, and then the reservations. */
export class CounterBatch {
  /** The index of each key in `KEYS`. Lua counts from 1, and the first key is the receipt. */
  private readonly keys = new Map<string, number>();
  private readonly texts: string[] = [];
  private readonly changes = new Doubles();
  private readonly reservations = new Doubles();
  private changeCount = 0;
  private reservationCount = 0;
  private readingCount = 0;

  get keyCount(): number {
    return this.keys.size;
  }

  get isEmpty(): boolean {
    return this.changeCount + this.reservationCount === 0;
  }

  /** Adds a step that needs no room. */
  change(record: SharedRecord, step: Step): void {
    this.changeCount++;
    this.write(this.changes, record, step);
  }

  /** Passes a text to the script, and returns its index in `ARGV`, where the numbers come first. */
  addText(text: string): number {
    return this.texts.push(text) + 1;
  }

  /** Adds a reservation, or only a check for room, and returns where the reply will have its verdict. */
  reserve({ wanted, records }: SharedReservation, isCheck: boolean): VerdictPosition {
    const position = { verdict: this.reservationCount++, firstReading: this.readingCount };
    const action = isCheck ? ACTIONS.check : ACTIONS.reserve;
    this.readingCount += records.length;
    this.reservations.add(records.length).add(action);
    for (const record of records)
      this.write(this.reservations, record, {
        action,
        time: 0,
        requests: record.requests === undefined ? 0 : 1,
        tokens: record.tokens === undefined ? 0 : reservedAmountOf(record.tokens, wanted),
        slots: record.slots === undefined ? 0 : 1,
        cost: record.budget === undefined ? 0 : (wanted.cost ?? 0),
        spend: 0,
      });
    return position;
  }

  /** Returns the arguments of `EVALSHA` that follow the script. With a `now` of zero, the script uses its own time. */
  encode(receiptKey: string, sequence: number, replica: number, now: number): (string | number | Buffer)[] {
    const header = new Doubles().add(sequence).add(replica).add(now).add(this.changeCount).add(this.reservationCount);
    const numbers = Buffer.concat([header.bytes, this.changes.bytes, this.reservations.bytes]);
    return [this.keys.size + 1, receiptKey, ...this.keys.keys(), numbers, ...this.texts];
  }

  /** Reads the script's reply, or the receipt that an earlier run of this batch left. */
  decode(reply: Buffer): BatchReply {
    return new BatchReply(reply, this.reservationCount);
  }

  private write(numbers: Doubles, record: SharedRecord, step: Step): void {
    const { key, requests, tokens, slots, budget } = record;
    let index = this.keys.get(key);
    if (index === undefined) this.keys.set(key, (index = this.keys.size + 2));
    numbers.add(index).add(step.action).add(record.windowMs).add(Number(record.isPace)).add(record.idleMs);
    numbers
      .add(step.time)
      .add(budget?.code ?? 0)
      .add(budget?.floor ?? 0)
      .add(step.spend);
    for (const counter of [requests, tokens, slots, budget]) numbers.add(counter?.limit ?? Infinity);
    numbers.add(step.requests).add(step.tokens).add(step.slots).add(step.cost);
  }
}

/** A growing list of little-endian doubles. */
class Doubles {
  private view = viewOf(Buffer.allocUnsafe(1024));
  private length = 0;

  get bytes(): Uint8Array {
    return new Uint8Array(this.view.buffer, this.view.byteOffset, this.length);
  }

  add(value: number): this {
    if (this.length === this.view.byteLength) {
      const larger = Buffer.allocUnsafe(4 * this.length);
      larger.set(this.bytes);
      this.view = viewOf(larger);
    }
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
    return this;
  }
}

function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
