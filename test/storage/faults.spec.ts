import { join } from 'node:path';
import { Logger } from '@nestjs/common';
import { RequestRecords } from '@sluice/core';
import { Database, repeat, sql } from '@sluice/storage';
import Sqlite from 'libsql';
import { Subject } from 'rxjs';
import { logObserverErrors } from '../../apps/gateway/src/observer-errors';
import { programmingErrorsContract } from '../support/database-faults';
import { scratch } from '../support/gateway';
import { eventually } from '../support/wait';

Logger.overrideLogger(false);

const fresh = (databaseTimeout = 10_000) => ({
  postgres: undefined,
  settings: { dataDir: scratch(), databaseTimeout } as any,
});

describe('programming errors in SQLite', () => programmingErrorsContract(fresh));

describe('the database timeout in SQLite', () => {
  const target = fresh(50);
  const change = sql`update sluice.revision set value = 7`;
  const value = sql`select value from sluice.revision`;
  let database: Database;
  beforeAll(async () => (database = await Database.open(target)));
  afterAll(() => database.onApplicationShutdown());

  test("is how long a statement waits for another process's lock", async () => {
    expect(await database.rows(sql`pragma busy_timeout`)).toEqual([{ timeout: 50 }]);
    const other = new Sqlite(join(target.settings.dataDir, 'sluice.db'));
    other.exec('begin immediate');
    await expect(database.use((session) => session.run(change))).rejects.toMatchObject({ code: 'store_unavailable' });
    other.exec('rollback');
    expect(await database.rows(value)).toEqual([{ value: 0 }]);
  });

  test('ends the wait for a slow statement and for its connection, and undoes its transaction', async () => {
    const slow = database.transaction(async (session) => {
      await session.run(change);
      await session.rows(sql`with recursive n(i) as (select 1 union all select i + 1 from n where i < 5e6)
        select count(*) from n`);
    });
    await expect(database.rows(value)).rejects.toMatchObject({ reason: 'no connection was free within 50ms' });
    await expect(slow).rejects.toMatchObject({ reason: 'it did not answer within 50ms' });
    expect(database.isUp).toBe(false);
    expect(await eventually(() => database.rows(value), 25_000)).toEqual([{ value: 0 }]);
    expect(database.isUp).toBe(true);
  });
});

describe('an observer that throws', () => {
  const bug = (): never => {
    throw new Error('a bug');
  };

  test('of requests is reported, and the next still gets the record', () => {
    const seen: unknown[] = [];
    const records = new RequestRecords((error) => seen.push(`${error as Error}`));
    records.observe(bug);
    records.observe((record) => seen.push(record));
    records.emit('record' as any);
    expect(seen).toEqual(['Error: a bug', 'record']);
  });

  test('of an observable is logged, and stays subscribed', async () => {
    const lines: string[] = [];
    logObserverErrors({ error: (line: string) => lines.push(line) });
    const subject = new Subject<void>();
    subject.subscribe(bug);
    subject.next();
    subject.next();
    await eventually(() => expect(lines).toEqual(Array(2).fill(expect.stringContaining('a bug'))));
  });

  test('in repeated work is run again', async () => {
    let runs = 0;
    const stop = repeat(1, () => (runs++, bug()));
    await eventually(() => expect(runs).toBeGreaterThan(2));
    stop();
  });
});
