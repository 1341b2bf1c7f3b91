import { join } from 'node:path';
import Sqlite from 'libsql';
import { upgradeContract } from '../contract/upgrade';

describe('a SQLite database and a journal from release 9638efe', () =>
  upgradeContract('sqlite', (dump, dataDir) => {
    const database = new Sqlite(join(dataDir, 'sluice.db'));
    database.exec(`begin; ${dump} commit`);
    database.close();
    const settings = { dataDir, databaseTimeout: 10_000 } as any;
    return Promise.resolve({ env: {}, target: { postgres: undefined, settings } });
  }));
