import { Injectable } from '@nestjs/common';
import { firstRequestIdAt } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql, type Insert } from '@sluice/storage';
import type { UsageFilter } from '../reports/usage-filter';
import { deleteInBatches } from '../retention/retention.repository';
import { AttemptsSql, MODEL_OF_ROW } from '../rows/attempts.repository';
import { hasTag } from '../rows/requests.repository';
import { BUCKET_WIDTHS, Latencies, WIDEST_BUCKET } from './latency';
import type { Rollup } from './rollup';
import { DIMENSIONS, addRollup, isHourlyBefore } from './rollups.repository';

/** `isTimed` in SQL. */
const IS_TIMED = "outcome = 'ok' and coalesce(cache, '') <> 'hit' and endpoint <> 'job'";

/** A time range, and where its latencies are read from. */
export interface LatencyRange {
  readonly from: number;
  readonly to: number;
  /** The length of the stored histograms to merge, or 0 to read the requests themselves. */
  readonly span: number;
}

interface Bucket {
  readonly ms: number;
  readonly durations: number;
  readonly first_tokens: number;
}

export function addLatencyRollup(latency: Rollup): Insert {
  return addRollup('sluice.latency', [...DIMENSIONS, 'tag', 'ms'], ['durations', 'first_tokens'], latency);
}

/** The hourly and daily latency histograms. */
@Injectable()
export class LatencyRepository {
  constructor(private readonly database: Database) {}

  /** Returns the latencies of each range that is given, all as of the same moment. */
  read(
    filter: Partial<UsageFilter>,
    ranges: readonly (LatencyRange | undefined)[],
  ): Promise<(Latencies | undefined)[]> {
    return this.database.report(async (session) => {
      const found: (Latencies | undefined)[] = [];
      for (const range of ranges) {
        const query = range && (range.span === 0 ? this.fromRequests(filter, range) : fromHistograms(filter, range));
        found.push(query && toLatencies(await session.rows<Bucket>(query)));
      }
      return found;
    });
  }

  deleteHourlyBefore(time: number): Promise<void> {
    const key = 'span, start, key_id, team, model, tag, ms';
    return deleteInBatches(this.database, 'sluice.latency', key, isHourlyBefore(time));
  }

  private fromRequests(filter: Partial<UsageFilter>, { from, to }: LatencyRange): Sql {
    const { team, key_id, model, tag, user, end_user } = filter;
    const where = allOf(
      sql`r.id >= ${firstRequestIdAt(from)} and r.id < ${firstRequestIdAt(to)}`,
      new Sql(IS_TIMED),
      equals('team', team),
      equals('key_id', key_id),
      equals(MODEL_OF_ROW, model),
      equals('user_id', user),
      equals('end_user', end_user),
      new AttemptsSql(this.database.kind).has(filter, 'isLast'),
      hasTag(this.database.kind, tag),
    );
    return sql`select ${bucketSql('duration_ms')} as ms, count(*) as durations, 0 as first_tokens
      from sluice.requests as r where ${where} group by 1
      union all select ${bucketSql('first_token_ms')}, 0, count(*)
      from sluice.requests as r where ${where} and first_token_ms is not null group by 1`;
  }
}

function fromHistograms(
  { team, key_id = '', model, tag = '' }: Partial<UsageFilter>,
  { from, to, span }: LatencyRange,
): Sql {
  // Listing the starts lets the primary key be used as far as `key_id`.
  const starts = Array.from({ length: (to - from) / span }, (_, i) => from + i * span);
  const where = allOf(
    sql`span = ${span / 1000} and start in (${join(starts)}) and key_id = ${key_id} and tag = ${tag}`,
    equals('team', team),
    equals('model', model),
  );
  return sql`select ms, sum(durations) as durations, sum(first_tokens) as first_tokens
    from sluice.latency where ${where} group by ms`;
}

/** `bucketOf` in SQL. */
function bucketSql(column: string): Sql {
  const rounded = (width: number): string => `round(${column} / ${width}) * ${width}`;
  const cases = BUCKET_WIDTHS.map((width) => `when ${column} < ${100 * width} then ${rounded(width)}`);
  return new Sql(`case ${cases.join(' ')} else ${rounded(WIDEST_BUCKET)} end`);
}

function toLatencies(buckets: readonly Bucket[]): Latencies {
  const latencies = new Latencies();
  for (const { ms, durations, first_tokens } of buckets) {
    latencies.durations.add(ms, durations);
    latencies.firstTokens.add(ms, first_tokens);
  }
  return latencies;
}
