import 'reflect-metadata';
import { Database, MIGRATIONS, sql, type Migration } from '@sluice/storage';
import { HistoryRepository } from '../../libs/memory/src/history.repository';

type Target = Parameters<typeof Database.open>[0];

/** `fresh` names a new, empty database each time. */
export function migrationsContract(fresh: () => Target) {
  const opened: Database[] = [];
  const open = async (target: Target, ...later: Migration[]) => {
    opened.push(await Database.open(target, [...MIGRATIONS, ...later]));
    return opened.at(-1)!;
  };
  const adding = (needs: number, ...more: string[]): Migration => ({
    needs,
    statements: () => ['alter table sluice.keys add column later text', ...more],
  });
  const versions = async (database: Database) =>
    (await database.rows<any>(sql`select version from sluice.migrations order by 1`)).length;
  afterEach(() => Promise.all(opened.splice(0).map((database) => database.onApplicationShutdown())));

  test('a later release keeps what is stored, and leaves this one able to run', async () => {
    const target = fresh();
    await (await open(target)).use((session) => session.run(sql`update sluice.revision set value = 7`));
    expect(await (await open(target, adding(MIGRATIONS.length))).rows(sql`select value from sluice.revision`)).toEqual([
      { value: 7 },
    ]);
    expect(await versions(await open(target))).toBe(MIGRATIONS.length + 1);
  });

  test('what schema 1 holds is whole after every later migration, and its release can still write', async () => {
    const target = fresh();
    const old = await Database.open(target, MIGRATIONS.slice(0, 1));
    const sum = (start: number) =>
      sql`insert into sluice.usage (span, start, team, key_id, model, requests, errors, input_tokens, cache_read_tokens,
        cache_write_tokens, output_tokens, reasoning_tokens, cost, estimated_requests, unpriced_requests)
        values (1, ${start}, 't', 'k', 'm', 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)`;
    const request = sql`insert into sluice.requests (id, time, key_id, endpoint, model, stream, status, outcome, duration_ms,
      estimated, cost, unpriced, attempts) values ('r', 1, 'k', 'chat', 'm', 0, 200, 'ok', 1.5, 0, 8, 0, '[]')`;
    const both = (database: Database) =>
      Promise.all([
        database.rows<any>(sql`select * from sluice.usage`),
        database.rows<any>(sql`select * from sluice.requests`),
      ]);
    await old.use(async (session) => (await session.run(sum(0)), session.run(request)));
    const before = await both(old);
    await old.onApplicationShutdown();
    expect(await both(await open(target))).toMatchObject([
      [{ ...before[0][0], cache_hits: 0, saved: 0 }],
      [{ ...before[1][0], cache: null }],
    ]);
    opened.push(await Database.open(target, MIGRATIONS.slice(0, 1)));
    expect(await opened.at(-1)!.use((session) => session.run(sum(1)))).toBe(1);
  });

  test('schema 2 gains a table for sessions, keeps what it holds, and its release can still write', async () => {
    const target = fresh();
    const old = await Database.open(target, MIGRATIONS.slice(0, 2));
    const entry = (id: number) =>
      sql`insert into sluice.audit values (${id}, 1, 'master', 'key.create', 'k', null, '{}')`;
    await old.use((session) => session.run(entry(1)));
    const before = await old.rows(sql`select * from sluice.audit`);
    await old.onApplicationShutdown();
    const database = await open(target);
    expect(await database.rows(sql`select * from sluice.audit`)).toEqual(before);
    expect(await database.rows(sql`select hash from sluice.sign_ins`)).toEqual([]);
    opened.push(await Database.open(target, MIGRATIONS.slice(0, 2)));
    expect(await opened.at(-1)!.use((session) => session.run(entry(2)))).toBe(1);
  });

  test('schema 5 gains a table for history, whose rows expire, and its release can still run', async () => {
    const target = fresh();
    await (await Database.open(target, MIGRATIONS.slice(0, 5))).onApplicationShutdown();
    const database = await open(target);
    const history = new HistoryRepository(database);
    await history.save({ id: 'old', tenant: 't', content: 'a', expires_at: Date.now() - 1 });
    await history.save({ id: 'new', tenant: 't', content: 'b', expires_at: Date.now() + 3_600_000 });
    expect(await history.find(['old', 'new'])).toEqual([{ id: 'new', content: 'b' }]);
    await history.deleteExpired();
    opened.push(await Database.open(target, MIGRATIONS.slice(0, 5)));
    expect(await opened.at(-1)!.rows(sql`select id from sluice.history`)).toEqual([{ id: 'new' }]);
  });

  test('a schema that needs newer code is refused', async () => {
    const target = fresh();
    await open(target, adding(MIGRATIONS.length + 1));
    await expect(open(target)).rejects.toThrow(/from a newer release of Sluice/);
  });

  test('a migration that fails leaves nothing of itself', async () => {
    const target = fresh();
    await open(target);
    await expect(open(target, adding(1, 'not a statement'))).rejects.toThrow(/syntax/);
    expect(await versions(await open(target, adding(1)))).toBe(MIGRATIONS.length + 1);
  });
}
