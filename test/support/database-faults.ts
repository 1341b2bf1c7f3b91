import 'reflect-metadata';
import { Database, sql } from '@sluice/storage';

/** `fresh` names a new, empty database. */
export function programmingErrorsContract(fresh: () => Parameters<typeof Database.open>[0]) {
  let database: Database;
  beforeAll(async () => (database = await Database.open(fresh())));
  afterAll(() => database.onApplicationShutdown());

  const bug = new TypeError('a bug');
  test.each([
    ['an exception', () => Promise.reject(bug), bug],
    ['wrong syntax', (session: any) => session.run(sql`not a statement`), { fault: 'statement' }],
    ['a missing column', (session: any) => session.rows(sql`select absent from sluice.keys`), { fault: 'statement' }],
  ])('%s undoes its transaction, and leaves the database up', async (_what, fail, expected) => {
    const failing = database.transaction(async (session) => {
      await session.run(sql`update sluice.revision set value = 7`);
      await fail(session);
    });
    await expect(failing).rejects.toMatchObject(expected);
    await expect(database.use(fail)).rejects.toMatchObject(expected);
    await expect(database.report(fail)).rejects.toMatchObject(expected);
    expect(database.isUp).toBe(true);
    expect(await database.rows(sql`select value from sluice.revision`)).toEqual([{ value: 0 }]);
  });
}
