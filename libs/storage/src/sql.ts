export type SqlValue = string | number | null;

/** A statement and its values, kept apart. The same text runs on both databases, and names tables as `sluice.keys`. */
export class Sql {
  constructor(
    /** The statement, with a `?` for each value. */
    readonly text: string,
    readonly values: readonly SqlValue[] = [],
  ) {}
}

/** Builds a statement. Each interpolated part is sent as a bound value, unless it is itself `Sql`. */
export function sql(texts: TemplateStringsArray, ...parts: (SqlValue | Sql)[]): Sql {
  const pieces = parts.map(toSql);
  return new Sql(
    texts.reduce((text, next, i) => text + (pieces[i - 1] as Sql).text + next),
    pieces.flatMap(({ values }) => values),
  );
}

export function join(parts: readonly (SqlValue | Sql)[], separator = ', '): Sql {
  const pieces = parts.map(toSql);
  return new Sql(
    pieces.map(({ text }) => text).join(separator),
    pieces.flatMap(({ values }) => values),
  );
}

/** Joins conditions with `and`, leaving out the absent ones. */
export function allOf(...conditions: (Sql | false | undefined)[]): Sql {
  const given = conditions.filter((condition) => condition instanceof Sql);
  return given.length === 0 ? sql`true` : join(given, ' and ');
}

/** Returns the condition `column = value`, or `undefined` if there is no value. */
export function equals(column: string, value: SqlValue | undefined): Sql | undefined {
  return value === undefined ? undefined : new Sql(`${column} = ?`, [value]);
}

function toSql(part: SqlValue | Sql): Sql {
  return part instanceof Sql ? part : new Sql('?', [part]);
}
