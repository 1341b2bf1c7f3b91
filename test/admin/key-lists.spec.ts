import { keyListsContract } from '../contract/key-lists';
import { EMBEDDED } from '../support/deployment';

describe('lists of keys in SQLite', () => keyListsContract(EMBEDDED));
