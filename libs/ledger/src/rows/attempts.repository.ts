import { Sql, allOf, equals, positionOf, sql, type DatabaseKind } from '@sluice/storage';
import type { TargetSums } from '../rollups/amounts';

/** The model that a row counts under. `modelOf` computes the same from a row. */
export const MODEL_OF_ROW =
  'coalesce(report_model, case when input_tokens is null then coalesce(model_pattern, model) else model end)';

export interface TargetFilter {
  readonly provider?: string;
  readonly target_model?: string;
}

/** The SQL that splits the request `r` into one row for each attempt. `sharesOf` does the same to a row in memory. */
export class AttemptsSql {
  /** Follows `r` in a `from` clause. A request with no attempt still gets one row. */
  readonly joins: string;
  readonly isLast: string;
  /** True for the attempts that reports count: the last one, and any other that was billed. */
  readonly isCounted: string;
  readonly provider: string = `coalesce(${field('provider')}, '')`;
  readonly targetModel: string = `case when ${field('model')} is null then ''
    when ${MODEL_OF_ROW} <> model then ${MODEL_OF_ROW} else ${field('model')} end`;
  private readonly count: string;

  constructor(private readonly kind: DatabaseKind) {
    // A made-up model name can hold a NUL or half a surrogate pair, which neither database can read from JSON.
    const json = `replace(replace(r.attempts, ${literal(kind, 'u0000')}, ${literal(kind, 'ufffd')}),
      ${literal(kind, 'ud')}, ${literal(kind, 'uf')})`;
    const isPostgres = kind === 'postgres';
    this.joins = isPostgres
      ? `cross join lateral (select cast(${json} as jsonb) as list offset 0) as j
        left join lateral jsonb_array_elements(j.list) with ordinality as a(value, position) on true`
      : `left join json_each(${json}) as a`;
    this.count = isPostgres ? 'jsonb_array_length(j.list)' : 'json_array_length(r.attempts)';
    this.isLast = `coalesce(${isPostgres ? 'a.position' : 'a.key + 1'} = ${this.count}, true)`;
    this.isCounted = `(${this.isLast} or ${field('input_tokens')} is not null)`;
  }

  /** Returns what one attempt adds to a sum, given what its whole request adds. */
  share(name: keyof TargetSums, ofRequest: string): string {
    const own = ownAmount(name);
    if (own === undefined) return `case when ${this.isLast} then ${ofRequest} else 0 end`;
    return `case when ${this.count} <= 1 then ${ofRequest} else ${own} end`;
  }

  /** Returns the condition on an attempt. It includes a test of the request's text, which spares parsing most others. */
  matches({ provider, target_model }: TargetFilter): Sql {
    return allOf(
      provider !== undefined && mentions(this.kind, provider),
      equals(this.provider, provider),
      equals(this.targetModel, target_model),
    );
  }

  /** Returns the condition that the request `r` has a matching attempt for which `which` holds. */
  has(filter: TargetFilter, which: 'isLast' | 'isCounted'): Sql | false {
    if (filter.provider === undefined && filter.target_model === undefined) return false;
    return sql`exists (select 1 from (select 1) as one ${new Sql(this.joins)}
      where ${new Sql(this[which])} and ${this.matches(filter)})`;
  }
}

/** Returns the condition that the attempts of the request `r` contain this text as a JSON string. */
export function mentions(kind: DatabaseKind, text: string): Sql {
  return sql`${positionOf(kind, JSON.stringify(text), sql`r.attempts`)} > 0`;
}

/** Returns the SQL for a JSON escape. PostgreSQL's `E` form does not depend on the server's settings. */
function literal(kind: DatabaseKind, escape: string): string {
  return kind === 'postgres' ? `E'\\\\${escape}'` : `'\\${escape}'`;
}

function field(name: string): string {
  return `(a.value ->> '${name}')`;
}

function ownAmount(name: keyof TargetSums): string | undefined {
  const flag = (condition: string): string => `case when ${condition} then 1 else 0 end`;
  if (name.endsWith('_tokens')) return `coalesce(cast(${field(name)} as bigint), 0)`;
  if (name === 'estimated_attempts') return flag(`cast(${field('usage_estimated')} as text) in ('true', '1')`);
  if (name === 'unpriced_attempts')
    return flag(`${field('input_tokens')} is not null and ${field('cost_usd')} is null`);
  if (name !== 'cost') return undefined;
  const usd = `coalesce(${field('cost_usd')}, ${field('partial_cost_usd')}, '0')`;
  return `cast(round(cast(${usd} as double precision) * 1000000000) as bigint)`;
}
