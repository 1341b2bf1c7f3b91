import { Injectable } from '@nestjs/common';
import { SHARED_SCOPE, accountOf, customerId, type NanoUsd } from '@sluice/core';
import { Database, Sql, positionOf, sql } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';

const PREFIX = accountOf('customer', '');

/** The rows of the `spend` table that belong to customers. */
@Injectable()
export class CustomerSpendRepository {
  constructor(private readonly database: Database) {}

  /** Returns the most that a customer has spent in any one team since `start`, on one model or on all. */
  async highest(code: string, model: string | undefined, start: number): Promise<NanoUsd> {
    const prefix = PREFIX + customerId(code, '');
    const rows = await this.database.rows<{ holder: string; cost: number }>(sql`
      select holder, sum(cost + correction) as cost from sluice.spend
      where ${holderStartsWith(prefix)} and day >= ${start} group by holder`);
    const costs = rows.flatMap(({ holder, cost }) => {
      const [, scope, ofModel] = /^([^,]*)(?:,(.*))?$/s.exec(holder.slice(prefix.length)) ?? [];
      return scope !== SHARED_SCOPE && ofModel === model ? cost : [];
    });
    return costs.length === 0 ? 0 : costs.reduce((a, b) => Math.max(a, b));
  }

  /** Deletes the spend before `day` of the customers that have no stored record. */
  deleteUnstoredBefore(day: number): Promise<void> {
    const [first, slash] = [new Sql(`${PREFIX.length + 1}`), positionOf(this.database.kind, sql`'/'`, sql`holder`)];
    const code = sql`substr(holder, ${first}, ${slash} - ${first})`;
    const where = sql`${holderStartsWith(PREFIX)} and day < ${day}
      and not exists (select 1 from sluice.customers where code = ${code} and deleted_at is null)`;
    return deleteInBatches(this.database, 'sluice.spend', 'holder, day', where);
  }
}

/** Every holder that starts with a customer's prefix goes on in ASCII. */
export function holderStartsWith(prefix: string): Sql {
  return sql`holder >= ${prefix} and holder < ${`${prefix}\x7f`}`;
}
