import { Injectable } from '@nestjs/common';
import { newRequestId } from '@sluice/core';
import { Database, sql, type Insert } from '@sluice/storage';

/** A webhook message that has not been delivered yet. */
export interface Delivery {
  readonly id: string;
  readonly body: string;
  readonly created_at: number;
  readonly tries: number;
}

export function insertDeliveries(kind: string, bodies: readonly string[], now: number): Insert {
  return {
    table: 'sluice.deliveries',
    columns: ['id', 'kind', 'body', 'created_at', 'due_at', 'tries'],
    then: '',
    rows: bodies.map((body) => [`msg_${newRequestId(now)}`, kind, body, now, now, 0]),
  };
}

@Injectable()
export class DeliveriesRepository {
  constructor(private readonly database: Database) {}

  async nextDue(kind: string): Promise<Delivery | undefined> {
    const query = sql`select id, body, created_at, tries from sluice.deliveries
      where kind = ${kind} and due_at <= ${Date.now()} order by due_at limit 1`;
    return (await this.database.rows<Delivery>(query))[0];
  }

  /** Returns false, and changes nothing, if another replica has changed the number of tries from `triesSeen`. */
  async postpone(id: string, triesSeen: number, tries: number, ms: number): Promise<boolean> {
    const query = sql`update sluice.deliveries set due_at = ${Date.now() + ms}, tries = ${tries}
      where id = ${id} and tries = ${triesSeen}`;
    return (await this.database.use((session) => session.run(query))) > 0;
  }

  async delete(id: string): Promise<void> {
    await this.database.use((session) => session.run(sql`delete from sluice.deliveries where id = ${id}`));
  }
}
