import { storableText, type GatewayError, type RequestRecord } from '@sluice/core';
import { Rollup } from '../rollups/rollup';
import { HOUR_MS } from '../rollups/row-groups';

/** The most customers that a replica names in one hour: for one team, user or key, and in all. */
const MAX_CUSTOMERS_PER_TENANT = 100;
const MAX_CUSTOMERS = 10_000;
/** The most counts that wait for the database. Further refusals are counted only by their hour and reason. */
const MAX_PENDING = 20_000;
const OTHER_CUSTOMERS = 'customer:*';

/** Counts refusals in memory. Nothing that a client can make up gets more than a bounded number of counts. */
export class RefusalTally {
  private pending = new Rollup();
  private hour = 0;
  private customers = new Map<string, Set<string>>();
  private namedCustomers = 0;

  get isEmpty(): boolean {
    return this.pending.size === 0;
  }

  add(record: RequestRecord, { code, refusedBy }: GatewayError): void {
    const { time, teamId = '', userId = '', keyId = '' } = record;
    const start = time - (time % HOUR_MS);
    if (this.pending.size >= MAX_PENDING) return this.pending.add([start, '', '', '', '', code], [1]);
    let account = refusedBy === undefined ? '' : `${refusedBy.kind}:${refusedBy.name}`;
    if (refusedBy?.kind === 'customer' && !this.mayName(start, teamId || userId || keyId, account))
      account = OTHER_CUSTOMERS;
    this.pending.add([start, teamId, userId, storableText(keyId), storableText(account), code], [1]);
  }

  take(): Rollup {
    const { pending } = this;
    this.pending = new Rollup();
    return pending;
  }

  /** Takes back counts that could not be stored. */
  restore(counts: Rollup): void {
    this.pending.addFrom(counts);
  }

  private mayName(hour: number, tenant: string, customer: string): boolean {
    if (hour > this.hour) [this.hour, this.customers, this.namedCustomers] = [hour, new Map<string, Set<string>>(), 0];
    const named = this.customers.get(tenant) ?? new Set();
    if (named.has(customer)) return true;
    if (named.size >= MAX_CUSTOMERS_PER_TENANT || this.namedCustomers >= MAX_CUSTOMERS) return false;
    this.customers.set(tenant, named.add(customer));
    this.namedCustomers++;
    return true;
  }
}
