import { LRUCache } from 'lru-cache';
import { readInBatches } from '@sluice/accounts';
import { DAY_MS } from '@sluice/core';
import type { Session } from '@sluice/storage';
import type { LedgerRow } from '../rows/row';
import type { ReportedRow } from '../rows/stored-row';
import { findServedModels } from './served-models.repository';

const MAX_REMEMBERED = 10_000;
/** The number of never-served model names that a replica reports separately each day. */
const MAX_UNPROVEN_PER_DAY = 20;
/** A provider gives one of these statuses for a model that it does not have. */
const REJECTED = [400, 404, 422];

/**
 * Decides which model a request under a wildcard counts under, when the request does not show that the model exists.
 * Clients can make up any number of names, so only a name that has been served always gets sums of its own.
 */
export class WildcardModels {
  private readonly served = new LRUCache<string, true>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });
  private unproven = new Set<string>();
  private day = 0;

  /** Returns the rows with their `report_model`, and the names among them that are newly known to be served. */
  async assign(
    session: Session,
    rows: readonly LedgerRow[],
  ): Promise<{ rows: readonly ReportedRow[]; served: string[] }> {
    const matched = rows.filter(({ model_pattern }) => model_pattern !== null);
    const served = new Set(
      matched.filter((row) => wasServed(row) && !this.served.get(row.model)).map(({ model }) => model),
    );
    const unconfirmed = new Set(matched.filter((row) => !wasServed(row)));
    if (unconfirmed.size === 0) return { rows, served: [...served] };
    await this.lookUp(
      session,
      [...unconfirmed].map(({ model }) => model),
    );
    const modelOf = (row: LedgerRow): string =>
      served.has(row.model) || this.served.get(row.model) || this.allowsUnproven(row)
        ? row.model
        : (row.model_pattern as string);
    return {
      rows: rows.map((row) => (unconfirmed.has(row) ? { ...row, report_model: modelOf(row) } : row)),
      served: [...served],
    };
  }

  /** Caches the names as served. Call it after the database has them. */
  remember(names: readonly string[]): void {
    for (const name of names) this.served.set(name, true);
  }

  private async lookUp(session: Session, names: readonly string[]): Promise<void> {
    const unknown = names.filter((name) => !this.served.has(name));
    this.remember(await readInBatches(unknown, (batch) => findServedModels(session, batch)));
  }

  /** A real model can be down from its first request on, so a few unproven names are reported separately. */
  private allowsUnproven(row: LedgerRow): boolean {
    const attempts = JSON.parse(row.attempts) as { readonly status?: number }[];
    if (row.outcome === 'ok' || attempts.length === 0 || attempts.some(({ status = 0 }) => REJECTED.includes(status)))
      return false;
    const today = Math.floor(Date.now() / DAY_MS);
    if (today !== this.day) [this.day, this.unproven] = [today, new Set()];
    if (this.unproven.size < MAX_UNPROVEN_PER_DAY) this.unproven.add(row.model);
    return this.unproven.has(row.model);
  }
}

/** Neither the estimated usage of a failed request nor a failed tool call shows that the model or the tool exists. */
function wasServed({ input_tokens, outcome, estimated, endpoint }: LedgerRow): boolean {
  return input_tokens !== null && (outcome === 'ok' || (estimated === 0 && endpoint !== 'mcp'));
}
