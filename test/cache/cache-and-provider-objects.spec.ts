import { cacheContract } from '../contract/cache';
import { objectsContract } from '../contract/objects';
import { EMBEDDED } from '../support/deployment';

describe('the cache in memory', () => cacheContract(EMBEDDED));
describe('files, batches and stored responses in SQLite', () => objectsContract(EMBEDDED));
