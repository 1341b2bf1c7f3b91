import { budgetsContract } from '../contract/budgets';
import { keysContract } from '../contract/keys';
import { ledgerContract } from '../contract/ledger';
import { sharedBackend } from './shared-backend';

const { backend: SHARED, servers } = sharedBackend();

describe('keys in PostgreSQL', () => keysContract(SHARED));
describe('budgets in Valkey', () => budgetsContract(SHARED));
describe('the ledger in PostgreSQL', () => ledgerContract(SHARED));

test('nothing was created outside our own schemas', async () => {
  const schemas = await servers.postgres.query(
    'select distinct nspname from pg_class join pg_namespace n on n.oid = relnamespace',
  );
  expect(
    schemas.map(({ nspname }) => nspname).filter((name) => !/^(?:own_\d|pg_|information_schema)/.test(name)),
  ).toEqual([]);
});
