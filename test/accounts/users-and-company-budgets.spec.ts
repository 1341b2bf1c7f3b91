import { companyBudgetsContract } from '../contract/company-budgets';
import { usersContract } from '../contract/users';
import { EMBEDDED } from '../support/deployment';

describe('users in SQLite', () => usersContract(EMBEDDED));
describe('company budgets in memory', () => companyBudgetsContract(EMBEDDED));
