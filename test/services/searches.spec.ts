import { searchesContract } from '../contract/searches';
import { sharedBackend } from './shared-backend';

const { backend } = sharedBackend();

describe('searches in PostgreSQL', () => searchesContract(backend));
