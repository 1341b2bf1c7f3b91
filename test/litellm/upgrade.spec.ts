import { join } from 'node:path';
import Sqlite from 'libsql';
import { upgradeContract } from '../contract/litellm-upgrade';

describe("LiteLLM's users in a SQLite database from release 9638efe", () => {
  upgradeContract('sqlite', (dump, dataDir) => {
    const database = new Sqlite(join(dataDir, 'sluice.db'));
    database.exec(`begin; ${dump} commit`);
    database.close();
    return Promise.resolve({});
  });
});
