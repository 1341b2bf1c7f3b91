import { SLOT_WAIT_MS, reservedAmountOf, type Counter, type Reading } from './counter';
import { READING } from './counters.lua';
import type { SharedRecord, SharedReservation } from './shared-record';

/** A receipt starts with three numbers: the batch's sequence number, the server's time, and the number of things run. */
export const RECEIPT_BYTES = 24;

/** The offsets in a record's reading, which is from before the reservation. Tokens come 8 bytes after requests. */
const [USED, WAIT, LAST_USE, SLOTS, HELD, SPENT] = [0, 16, 32, 40, 48, 56];

/** Where a reply has one reservation's verdict, and the reading of its first record. */
export interface VerdictPosition {
  readonly verdict: number;
  readonly firstReading: number;
}

/** The script's reply to a batch: its receipt, which ends with the verdicts, and then the readings. */
export class BatchReply {
  /** The server's time when the batch ran. */
  readonly time: number;
  private readonly view: DataView;

  constructor(
    bytes: Buffer,
    private readonly verdictCount: number,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.time = this.at(8);
  }

  /** False if an empty batch with the same sequence number ran first, so that this batch can never run. */
  get hasRun(): boolean {
    return this.at(16) > 0;
  }

  /** False for a receipt that lacks the readings of its reservations. */
  get isWhole(): boolean {
    return this.verdictCount === 0 || this.view.byteLength > RECEIPT_BYTES + this.verdictCount;
  }

  isAdmitted({ verdict }: VerdictPosition): boolean {
    return this.view.getUint8(RECEIPT_BYTES + verdict) === 0x31;
  }

  /** `isTaken` is true if the reservation was counted. A receipt alone has no readings. */
  readings({ firstReading }: VerdictPosition, reservation: SharedReservation, isTaken: boolean): Reading[] {
    const { wanted, records, recordOfEach } = reservation;
    return wanted.counters.map((counter, i) => {
      const index = firstReading + records.indexOf(recordOfEach[i] as SharedRecord);
      const from = RECEIPT_BYTES + this.verdictCount + 8 * READING * index;
      return this.reading(from, counter, reservedAmountOf(counter, wanted), isTaken);
    });
  }

  private reading(from: number, { kind, unit, limit, windowMs }: Counter, amount: number, isTaken: boolean): Reading {
    const taken = isTaken ? amount : 0;
    if (kind === 'slots' || kind === 'budget') {
      const spent = this.at(from + SPENT);
      const before = kind === 'slots' ? this.at(from + SLOTS) : spent + this.at(from + HELD);
      const [used, waitMs] = [before + taken, amount === 0 || before + amount <= limit ? 0 : SLOT_WAIT_MS];
      return kind === 'slots' ? { used, waitMs, resetMs: 0 } : { used, waitMs, resetMs: 0, spent };
    }
    const lane = from + (unit === 'requests' ? 0 : 8);
    const [before, waitMs] = [this.at(lane + USED), this.at(lane + WAIT)];
    if (kind === 'pace') {
      const ahead = Math.ceil(Math.max(before, this.time) + (taken * windowMs) / limit - this.time);
      return { used: ahead, waitMs, resetMs: ahead };
    }
    const resetMs = taken > 0 ? windowMs : Math.max(this.at(from + LAST_USE) + windowMs - this.time, 0);
    return { used: before + taken, waitMs, resetMs };
  }

  private at(offset: number): number {
    return this.view.getFloat64(offset, true);
  }
}
