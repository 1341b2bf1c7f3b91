import { Sql, sql, type SqlValue } from '../sql';
import type { DatabaseKind } from './driver';

/** Returns the SQL for the position of `part` in `text`. Positions count from 1, and 0 means that it is not there. */
export function positionOf(kind: DatabaseKind, part: SqlValue | Sql, text: Sql): Sql {
  return sql`${new Sql(kind === 'postgres' ? 'strpos' : 'instr')}(${text}, ${part})`;
}
