import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore, type Webhooks } from '@sluice/config';
import { DAY_MS, Throttle, newRequestId } from '@sluice/core';
import { Database, repeat, sql, type Insert } from '@sluice/storage';
import { POST_TIMEOUT_MS, post } from './post';

export type WebhookKind = keyof Webhooks;

type Outcome = 'delivered' | 'failed' | 'abandoned';

interface Delivery {
  readonly id: string;
  readonly body: string;
  readonly created_at: number;
  readonly tries: number;
}

const KINDS: readonly WebhookKind[] = ['alert', 'export'];
const POLL_MS = 1000;
const MAX_BACKOFF_MS = 10 * 60_000;
const GIVE_UP_MS = 3 * DAY_MS;
const WARN_EVERY_MS = 60_000;

const logger = new Logger('webhooks');

/** Messages wait in the database, where they were put with what they report, until some replica has delivered them. */
@Injectable()
export class Outbox implements OnModuleInit, OnModuleDestroy {
  readonly outcomes: Readonly<Record<WebhookKind, Record<Outcome, number>>> = {
    alert: { delivered: 0, failed: 0, abandoned: 0 },
    export: { delivered: 0, failed: 0, abandoned: 0 },
  };
  private stops: (() => void)[] = [];
  private readonly warnings = new Throttle(WARN_EVERY_MS);

  constructor(
    private readonly database: Database,
    private readonly config: ConfigStore,
  ) {}

  onModuleInit(): void {
    this.stops = KINDS.map((kind) => repeat(POLL_MS, () => this.deliver(kind)));
  }

  onModuleDestroy(): void {
    for (const stop of this.stops.splice(0)) stop();
  }

  /** Messages to store with what they report: one for each of `data`, or none if there is no such webhook. */
  messages(kind: WebhookKind, type: string, data: () => readonly unknown[]): Insert {
    const now = Date.now();
    const timestamp = new Date(now).toISOString();
    const wanted = this.config.current.webhooks[kind] === undefined ? [] : data();
    return {
      table: 'sluice.deliveries',
      columns: ['id', 'kind', 'body', 'created_at', 'due_at', 'tries'],
      then: '',
      rows: wanted.map((one) => [
        `msg_${newRequestId(now)}`,
        kind,
        JSON.stringify({ type, timestamp, data: one }),
        now,
        now,
        0,
      ]),
    };
  }

  /** A failure ends the round, so a receiver that is down is not flooded. */
  private async deliver(kind: WebhookKind): Promise<void> {
    while (this.stops.length > 0 && this.database.isUp) {
      const webhook = this.config.current.webhooks[kind];
      if (webhook === undefined) return;
      const [due] = await this.database.rows<Delivery>(sql`select id, body, created_at, tries from sluice.deliveries
        where kind = ${kind} and due_at <= ${Date.now()} order by due_at limit 1`);
      if (due === undefined) return;
      // Whichever replica counts the try makes it. If that one dies, the message falls due again.
      if ((await this.postpone(due.id, due.tries, due.tries + 1, 2 * POST_TIMEOUT_MS)) === 0) continue;
      const fault = await post(webhook, due.id, due.body);
      const outcome =
        fault === undefined ? 'delivered' : Date.now() - due.created_at > GIVE_UP_MS ? 'abandoned' : 'failed';
      this.outcomes[kind][outcome]++;
      if (outcome === 'failed') {
        if (this.warnings.allow()) logger.warn(`The ${kind} webhook failed (${fault}), and will be tried again.`);
        await this.postpone(due.id, due.tries + 1, due.tries + 1, Math.min(1000 * 2 ** due.tries, MAX_BACKOFF_MS));
        return;
      }
      if (outcome === 'abandoned')
        logger.error(`The ${kind} webhook has failed for 3 days (${fault}). ${due.id} is dropped.`);
      await this.database.use((session) => session.run(sql`delete from sluice.deliveries where id = ${due.id}`));
    }
  }

  private postpone(id: string, triesSeen: number, tries: number, ms: number): Promise<number> {
    const query = sql`update sluice.deliveries set due_at = ${Date.now() + ms}, tries = ${tries} where id = ${id} and tries = ${triesSeen}`;
    return this.database.use((session) => session.run(query));
  }
}
