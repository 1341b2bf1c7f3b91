import { rollupsContract } from '../contract/rollups';
import { scratch } from '../support/gateway';

describe('rollups in SQLite', () =>
  rollupsContract(() => ({ postgres: undefined, settings: { dataDir: scratch(), databaseTimeout: 10_000 } as any })));
