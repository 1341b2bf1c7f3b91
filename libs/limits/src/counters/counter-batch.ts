import {
  LEASE_MS,
  TRANSIENT_IDLE_MS,
  reservedAmountOf,
  type Counter,
  type Reading,
  type SharedReservation,
} from './counter';
import { CHANGE_CODES, KIND_CODES } from './counters.lua';

/** A receipt starts with three numbers: the batch's sequence number, the server's time, and the number of steps run. */
const RECEIPT_BYTES = 24;
const READING_BYTES = 24;
/** How long a window or a pace is kept after it has emptied. */
const GRACE_MS = 1000;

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

  /** Adds an unconditional change, which is one of `CHANGE_CODES`, to the counter in the record at `key`. */
  change(key: string, counter: Counter, change: (typeof CHANGE_CODES)[keyof typeof CHANGE_CODES], a: number, b = 0): void {
    this.changeCount++;
    this.describe(this.changes, key, counter);
    this.changes.add(change).add(a).add(b);
  }

  /** Passes a text to the script, and returns its index in `ARGV`, where the numbers come first. */
  addText(text: string): number {
    return this.texts.push(text) + 1;
  }

  /** Adds a reservation, or only a check for room, and returns where the reply will have its verdict. */
  reserve({ wanted, keys }: SharedReservation, isCheck: boolean): VerdictPosition {
    const { counters } = wanted;
    const position = { verdict: this.reservationCount++, firstReading: this.readingCount };
    this.readingCount += counters.length;
    this.reservations.add(counters.length).add(Number(isCheck));
    for (let i = 0; i < counters.length; i++) {
      const counter = counters[i] as Counter;
      this.describe(this.reservations, keys[i] as string, counter);
      this.reservations.add(reservedAmountOf(counter, wanted));
    }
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
    return new BatchReply(reply, RECEIPT_BYTES + this.reservationCount);
  }

  private describe(numbers: Doubles, key: string, counter: Counter): void {
    const { code, kind, windowMs, floor = 0, limit } = counter;
    let index = this.keys.get(key);
    if (index === undefined) this.keys.set(key, (index = this.keys.size + 2));
    numbers.add(index).add(code).add(KIND_CODES[kind]).add(windowMs).add(idleMsOf(counter)).add(floor).add(limit);
  }
}

export interface VerdictPosition {
  readonly verdict: number;
  readonly firstReading: number;
}

export class BatchReply {
  /** The server's time when the batch ran. */
  readonly time: number;
  private readonly view: DataView;

  constructor(
    bytes: Buffer,
    private readonly readingsAt: number,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.time = this.view.getFloat64(8, true);
  }

  /** False if an empty batch with the same sequence number ran first, so that this batch can never run. */
  get hasRun(): boolean {
    return this.view.getFloat64(16, true) > 0;
  }

  isAdmitted({ verdict }: VerdictPosition): boolean {
    return this.view.getUint8(RECEIPT_BYTES + verdict) === 0x31;
  }

  /** A receipt has no readings. */
  readings({ firstReading }: VerdictPosition, counters: readonly Counter[]): Reading[] {
    const { view } = this;
    return counters.map(({ kind }, i): Reading => {
      const at = this.readingsAt + READING_BYTES * (firstReading + i);
      const waitMs = view.getFloat64(at, true);
      const used = view.getFloat64(at + 8, true);
      const more = view.getFloat64(at + 16, true);
      return kind === 'budget' ? { used, waitMs, resetMs: 0, spent: more } : { used, waitMs, resetMs: more };
    });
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

/** Returns how long Valkey keeps a counter after its last change. A pace is also kept until it has caught up. */
function idleMsOf({ kind, windowMs, transientFor }: Counter): number {
  if (kind === 'slots') return LEASE_MS;
  if (kind === 'pace') return GRACE_MS;
  return Math.min(windowMs + GRACE_MS, transientFor === undefined ? Infinity : TRANSIENT_IDLE_MS);
}
