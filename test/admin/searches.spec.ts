import { searchesContract } from '../contract/searches';
import { EMBEDDED } from '../support/deployment';

describe('searches in SQLite', () => searchesContract(EMBEDDED));
