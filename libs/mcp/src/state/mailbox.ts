import { randomUUID } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { Database, repeat } from '@sluice/storage';
import type { Scope } from '../upstream/scope';
import { Seal } from './seal';
import { rowId } from './shared-state';
import { StateRepository } from './state.repository';

const POLL_MS = 100;
const TTL_MS = 30_000;

interface Waiter {
  readonly deliver: (text: string) => void;
  /** Most calls end before anything is sent to them, so the database is not asked for a new waiter. */
  readonly pollFrom: number;
}

/**
 * Takes a message to the replica that waits for it, such as a cancellation or a user's input for a call that another
 * replica holds. The database carries it, because every deployment with several replicas has one.
 */
@Injectable()
export class Mailbox {
  readonly stop: () => void;
  private readonly waiters = new Map<string, Waiter>();

  constructor(
    private readonly database: Database,
    private readonly repository: StateRepository,
    private readonly seal: Seal,
  ) {
    this.stop = repeat(POLL_MS, () => this.poll());
  }

  async send(address: string, text: string): Promise<void> {
    const waiter = this.waiters.get(address);
    if (waiter !== undefined) return waiter.deliver(text);
    const id = rowId(address);
    await this.repository.replace({ id, value: this.seal.close(text, id), expires_at: Date.now() + TTL_MS }, undefined);
  }

  /** Returns a new address, and a ticket for a client, which can then store one message there and nowhere else. */
  invite(context: string): [address: string, ticket: string] {
    const address = randomUUID();
    return [address, this.seal.close(address, context)];
  }

  /** A message with a ticket that was not issued for `context` is dropped, as nothing waits for it. */
  async redeem(ticket: string, context: string, text: string): Promise<void> {
    const address = this.seal.open<string>(ticket, context);
    if (address !== undefined) await this.send(address, text);
  }

  /** Calls `listener` with the first message to an address. Returns a function that stops the wait. */
  watch(address: string, listener: (text: string) => void, pollAfterMs = 0): () => void {
    const stop = (): void => void (this.waiters.get(address) === waiter && this.waiters.delete(address));
    const waiter: Waiter = { deliver: (text) => (stop(), listener(text)), pollFrom: performance.now() + pollAfterMs };
    this.waiters.set(address, waiter);
    return stop;
  }

  receive(address: string, scope: Scope): Promise<string> {
    let stop: () => void;
    return scope.race(new Promise<string>((resolve) => (stop = this.watch(address, resolve)))).finally(() => stop());
  }

  private async poll(): Promise<void> {
    if (this.waiters.size === 0 || !this.database.isUp) return;
    const now = performance.now();
    const due = new Map(
      [...this.waiters].flatMap(([address, { pollFrom }]) => (pollFrom > now ? [] : [[rowId(address), address]])),
    );
    for (const { id, value } of await this.repository.find([...due.keys()])) {
      const text = this.seal.open<string>(value, id);
      await this.repository.delete(id);
      if (text !== undefined) this.waiters.get(due.get(id) as string)?.deliver(text);
    }
  }
}
