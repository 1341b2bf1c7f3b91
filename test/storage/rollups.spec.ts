import { backfillContract } from '../contract/backfill';
import { rollupsContract } from '../contract/rollups';
import { scratch } from '../support/gateway';

const fresh = () => ({ postgres: undefined, settings: { dataDir: scratch(), databaseTimeout: 10_000 } as any });

describe('rollups in SQLite', () => rollupsContract(fresh));
describe('the backfill in SQLite', () => backfillContract(fresh));
