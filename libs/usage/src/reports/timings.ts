import { Injectable } from '@nestjs/common';
import { firstRequestIdAt } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql } from '@sluice/storage';
import { MODEL_OF_ROW } from '../ledger/rollups';
import { eachTag, type UsageFilter } from './usage-query';

/** A span that has more requests is sampled, in equal slices of its time. */
const SAMPLE = 500;
const SLICES = 10;

export interface Timing {
  readonly duration_ms: number;
  readonly first_token_ms: number | null;
}

interface Span {
  readonly from: number;
  readonly to: number;
  /** How many it has in all. */
  readonly requests: number;
}

/** Reads how long providers took to answer. No sum holds that, so it takes a limited number of the ledger's rows. */
@Injectable()
export class Timings {
  constructor(private readonly database: Database) {}

  /** For each span, requests that succeeded and were not from the cache. */
  sample(filter: Partial<UsageFilter>, spans: readonly Span[]): Promise<Timing[][]> {
    return this.database.report(async (session) => {
      const samples: Timing[][] = [];
      for (const span of spans)
        samples.push(span.requests === 0 ? [] : await session.rows<Timing>(this.query(filter, span)));
      return samples;
    });
  }

  private query({ team, key_id, model, tag }: Partial<UsageFilter>, { from, to, requests }: Span): Sql {
    const slices = requests > SAMPLE ? SLICES : 1;
    const edge = (i: number): string => firstRequestIdAt(from + Math.round(((to - from) * i) / slices));
    const where = allOf(
      sql`outcome = 'ok' and coalesce(cache, '') <> 'hit' and endpoint <> 'job'`,
      equals('team', team),
      equals('key_id', key_id),
      equals(MODEL_OF_ROW, model),
      tag !== undefined && sql`exists (select 1 from ${new Sql(eachTag(this.database.kind))} where t.value = ${tag})`,
    );
    const slice = (_: unknown, i: number): Sql => sql`select * from (
      select duration_ms, first_token_ms from sluice.requests as r
      where r.id >= ${edge(i)} and r.id < ${edge(i + 1)} and ${where} order by r.id limit ${SAMPLE / slices}) as slice`;
    return join(Array.from({ length: slices }, slice), ' union all ');
  }
}
