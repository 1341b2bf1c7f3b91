import { DriverError } from '../drivers/driver';
import type { SourceRepository } from './source.repository';
import type { TargetRepository } from './target.repository';
import { Tally, type Totals } from './totals';
import { MoveError, type Table, type Value } from './values';

const BATCH_ROWS = 1000;
const BATCH_CHARACTERS = 1_000_000;
const PROGRESS_MS = 2000;

export interface Output {
  print(line: string): void;
  warn(line: string): void;
}

const number = (count: number): string => count.toLocaleString('en-US');

/** Copies a table into its empty twin, and returns its totals once PostgreSQL has computed the same ones. */
export async function copyTable(
  table: Table,
  source: SourceRepository,
  target: TargetRepository,
  output: Output,
): Promise<Totals> {
  const count = source.count(table.name);
  const tally = new Tally(table.columns);
  const changes = new Map<string, number>();
  const note = (change: string): void => void changes.set(change, (changes.get(change) ?? 0) + 1);
  let [copied, printedAt] = [0, performance.now()];
  await target.setTriggers(table, 'disable');
  try {
    for (const batch of inBatches(source.rows(table, note))) {
      for (const row of batch) tally.add(row);
      await target.insert(table, batch);
      copied += batch.length;
      if (performance.now() - printedAt < PROGRESS_MS) continue;
      printedAt = performance.now();
      output.print(`${table.name}: ${number(copied)} of ${number(count)} rows`);
    }
  } catch (error) {
    if (!(error instanceof MoveError || (error instanceof DriverError && error.fault === 'data'))) throw error;
    throw new MoveError(`The table ${table.name} cannot be copied: ${error.message}.`);
  }
  await target.setTriggers(table, 'enable');

  const [expected, found] = [tally.totals(count), await target.totals(table)];
  for (const [figure, value] of Object.entries(expected))
    if (found[figure] !== value)
      throw new MoveError(`In ${table.name}, ${figure} is ${value} in SQLite and ${found[figure]} in PostgreSQL.`);
  for (const [change, times] of changes) output.warn(`In ${table.name}, ${number(times)} of the values ${change}.`);
  if (count > 0) output.print(`${table.name}: ${number(count)} ${count === 1 ? 'row' : 'rows'} copied and verified`);
  return found;
}

function* inBatches(rows: Iterable<Value[]>): Generator<Value[][]> {
  let [batch, characters] = [[] as Value[][], 0];
  for (const row of rows) {
    for (const value of row) if (typeof value === 'string') characters += value.length;
    if (batch.push(row) < BATCH_ROWS && characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
