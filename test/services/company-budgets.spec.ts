import { companyBudgetsContract } from '../contract/company-budgets';
import { usersContract } from '../contract/users';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('users in PostgreSQL', () => usersContract(SHARED));
describe('company budgets in Valkey', () => companyBudgetsContract(SHARED));
