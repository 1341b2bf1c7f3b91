import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { ConfigStore, type Webhooks } from '@sluice/config';
import { DAY_MS, Throttle } from '@sluice/core';
import { Database, repeat, type Insert } from '@sluice/storage';
import { DeliveriesRepository, insertDeliveries } from './deliveries.repository';
import { POST_TIMEOUT_MS, post } from './post';

export type WebhookKind = keyof Webhooks;

type Outcome = 'delivered' | 'failed' | 'abandoned';

const KINDS: readonly WebhookKind[] = ['alert', 'export'];
const POLL_MS = 1000;
const MAX_BACKOFF_MS = 10 * 60_000;
const GIVE_UP_MS = 3 * DAY_MS;
const WARN_EVERY_MS = 60_000;

const logger = new Logger('webhooks');

/**
 * Delivers webhook messages. A message is stored in the same transaction as the event that it reports, and stays in the
 * database until some replica has delivered it.
 */
@Injectable()
export class Outbox implements OnApplicationBootstrap, OnModuleDestroy {
  readonly outcomes: Readonly<Record<WebhookKind, Record<Outcome, number>>> = {
    alert: { delivered: 0, failed: 0, abandoned: 0 },
    export: { delivered: 0, failed: 0, abandoned: 0 },
  };
  private stops: (() => void)[] = [];
  private readonly warnings = new Throttle(WARN_EVERY_MS);

  constructor(
    private readonly database: Database,
    private readonly deliveries: DeliveriesRepository,
    private readonly config: ConfigStore,
  ) {}

  onApplicationBootstrap(): void {
    this.stops = KINDS.map((kind) => repeat(POLL_MS, () => this.deliver(kind)));
  }

  onModuleDestroy(): void {
    for (const stop of this.stops.splice(0)) stop();
  }

  /** Returns the insert that queues one message for each item of `data`, or none if the webhook is not configured. */
  messages(kind: WebhookKind, type: string, data: () => readonly unknown[]): Insert {
    const now = Date.now();
    const timestamp = new Date(now).toISOString();
    const wanted = this.config.current.webhooks[kind] === undefined ? [] : data();
    const bodies = wanted.map((one) => JSON.stringify({ type, timestamp, data: one }));
    return insertDeliveries(kind, bodies, now);
  }

  /** Delivers the messages that are due. A failure ends the round, so a receiver that is down is not flooded. */
  private async deliver(kind: WebhookKind): Promise<void> {
    while (this.stops.length > 0 && this.database.isUp) {
      const webhook = this.config.current.webhooks[kind];
      if (webhook === undefined) return;
      const due = await this.deliveries.nextDue(kind);
      if (due === undefined) return;
      // The replica that counts the try sends the message. If that replica dies, the message falls due again.
      if (!(await this.deliveries.postpone(due.id, due.tries, due.tries + 1, 2 * POST_TIMEOUT_MS))) continue;
      const fault = await post(webhook, due.id, due.body);
      const outcome =
        fault === undefined ? 'delivered' : Date.now() - due.created_at > GIVE_UP_MS ? 'abandoned' : 'failed';
      this.outcomes[kind][outcome]++;
      if (outcome === 'failed') {
        if (this.warnings.allow()) logger.warn(`The ${kind} webhook failed (${fault}), and will be tried again.`);
        const backoffMs = Math.min(1000 * 2 ** due.tries, MAX_BACKOFF_MS);
        await this.deliveries.postpone(due.id, due.tries + 1, due.tries + 1, backoffMs);
        return;
      }
      if (outcome === 'abandoned')
        logger.error(`The ${kind} webhook has failed for 3 days (${fault}). ${due.id} is dropped.`);
      await this.deliveries.delete(due.id);
    }
  }
}
