import { historyContract } from '../contract/history';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('the history of responses in Valkey', () => historyContract(SHARED));
describe('the history of responses in PostgreSQL', () => historyContract(SHARED, 7));
