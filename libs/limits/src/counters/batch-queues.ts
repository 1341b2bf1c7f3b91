import { randomInt } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { endOfTick } from '@sluice/core';
import type { Valkey, ValkeyClient } from '@sluice/storage';
import { RECEIPT_BYTES, type BatchReply } from './batch-reply';
import { CounterBatch } from './counter-batch';
import { COUNTERS_SCRIPT } from './counters.lua';

type WithScript = ValkeyClient & { sluiceCountersBuffer(args: (string | number | Buffer)[]): Promise<Buffer> };

/** These limits keep one run of the script, during which the server does nothing else, to a few milliseconds. */
const MAX_OPERATIONS = 256;
const MAX_KEYS = 512;
/** A batch stops gathering operations after this long, or at this size. */
const GATHER_MS = 5;
const FULL_ENOUGH = 64;

/** Something to do to the counters of one group, or of any groups if the server is not sharded. */
export interface Operation {
  /** Adds the operation's steps to the batch that is about to be sent. Every earlier batch's outcome is known by then. */
  write(batch: CounterBatch): void;
  /** Called once, when the caller need wait no longer. There is no reply if Valkey is down or did not answer in time. */
  end(reply: BatchReply | undefined): void;
  /** Called after an `end` with no reply, once the outcome is known. There is no receipt if the operation never ran. */
  resolve?(receipt: BatchReply | undefined): void;
}

interface SentBatch {
  readonly batch: CounterBatch;
  readonly sequence: number;
  readonly operations: readonly Operation[];
}

interface Queue {
  readonly slot: string;
  readonly waiting: Operation[];
  /** A batch whose reply never came. It may have run, and it may still be on its way. */
  lost: SentBatch | undefined;
  isRunning: boolean;
}

/**
 * Sends operations to Valkey in batches, with one batch at a time under way for each hash slot. The busier a slot is,
 * the larger its batches become, so a slot that every request uses costs little for each of them. A server that is not
 * sharded counts as one slot.
 *
 * Each batch leaves a receipt, and the script ignores a batch that is not newer than the receipt. If a reply is lost, an
 * empty batch with the same sequence number therefore either returns the receipt or stops the lost batch from ever
 * running. No operation runs twice.
 */
export class BatchQueues {
  /** Tells this replica's receipts and reservations from those of other replicas. */
  private readonly replica = randomInt(1, 2 ** 48);
  private readonly queues = new Map<string, Queue>();
  private sequence = 0;

  /** Without `clock`, the script uses the server's time, which all replicas share. */
  constructor(
    private readonly valkey: Valkey,
    private readonly clock?: () => number,
  ) {
    valkey.client?.defineCommand('sluiceCounters', { lua: COUNTERS_SCRIPT });
    valkey.recovered.subscribe(() => this.queues.forEach((queue) => this.start(queue)));
  }

  add(group: string, operation: Operation): void {
    const slot = this.valkey.isSharded ? group : 'all';
    let queue = this.queues.get(slot);
    if (queue === undefined) this.queues.set(slot, (queue = { slot, waiting: [], lost: undefined, isRunning: false }));
    queue.waiting.push(operation);
    this.start(queue);
  }

  private start(queue: Queue): void {
    if (queue.isRunning) return;
    queue.isRunning = true;
    this.valkey.finishBeforeClosing(this.run(queue));
  }

  private async run(queue: Queue): Promise<void> {
    do {
      await gather(queue);
      if (queue.lost !== undefined) await this.resolveLost(queue, queue.lost);
      if (queue.lost === undefined && this.valkey.isUp) await this.sendNext(queue);
      else
        for (const operation of queue.waiting.splice(0)) {
          operation.end(undefined);
          operation.resolve?.(undefined);
        }
    } while (queue.waiting.length > 0);
    queue.isRunning = false;
    if (queue.lost === undefined) this.queues.delete(queue.slot);
  }

  private async sendNext(queue: Queue): Promise<void> {
    const batch = new CounterBatch();
    const { waiting } = queue;
    let count = 0;
    while (count < waiting.length && count < MAX_OPERATIONS && batch.keyCount < MAX_KEYS)
      (waiting[count++] as Operation).write(batch);
    const sent = { batch, sequence: ++this.sequence, operations: waiting.splice(0, count) };
    const bytes = batch.isEmpty ? NOTHING_TO_RUN : await this.send(queue, batch, sent.sequence);
    const decoded = bytes && batch.decode(bytes);
    // A cluster's client sends a command again after a lost connection, and then gets only the receipt.
    const reply = decoded?.isWhole ? decoded : undefined;
    if (reply === undefined) queue.lost = sent;
    for (const operation of sent.operations) operation.end(reply);
  }

  private async resolveLost(queue: Queue, { batch, sequence, operations }: SentBatch): Promise<void> {
    const bytes = await this.send(queue, new CounterBatch(), sequence);
    if (bytes === undefined) return;
    const receipt = batch.decode(bytes);
    queue.lost = undefined;
    for (const operation of operations) operation.resolve?.(receipt.hasRun ? receipt : undefined);
  }

  private send({ slot }: Queue, batch: CounterBatch, sequence: number): Promise<Buffer | undefined> {
    const { replica } = this;
    const args = batch.encode(`sluice:{${slot}}:receipt:${replica}`, sequence, replica, this.clock?.() ?? 0);
    return this.valkey.run((client) => (client as WithScript).sluiceCountersBuffer(args)).catch(() => undefined);
  }
}

/**
 * Waits for as long as each turn of the event loop adds operations. A busy replica then sends larger
 * batches, and an idle one loses only a few microseconds.
 */
async function gather({ waiting }: Queue): Promise<void> {
  const until = performance.now() + GATHER_MS;
  let size: number;
  do {
    size = waiting.length;
    await endOfTick();
  } while (size < waiting.length && waiting.length < FULL_ENOUGH && performance.now() < until);
}

/** Stands for the reply to a batch in which no operation had anything to change. */
const NOTHING_TO_RUN = Buffer.alloc(RECEIPT_BYTES);
