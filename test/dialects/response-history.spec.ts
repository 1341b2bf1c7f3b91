import { historyContract } from '../contract/history';
import { EMBEDDED } from '../support/deployment';

describe('the history of responses in one process', () => historyContract(EMBEDDED));
describe('the history of responses in SQLite', () => historyContract(EMBEDDED, 7));
