import { keyListsContract } from '../contract/key-lists';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('lists of keys in PostgreSQL', () => keyListsContract(SHARED));
