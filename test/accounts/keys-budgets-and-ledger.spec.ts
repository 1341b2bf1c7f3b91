import { budgetsContract } from '../contract/budgets';
import { keysContract } from '../contract/keys';
import { ledgerContract } from '../contract/ledger';
import { EMBEDDED } from '../support/deployment';

describe('keys in SQLite', () => keysContract(EMBEDDED));
describe('budgets in memory', () => budgetsContract(EMBEDDED));
describe('the ledger in SQLite', () => ledgerContract(EMBEDDED));
