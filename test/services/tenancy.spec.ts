import { keyControlContract } from '../contract/key-control';
import { teamIdsContract } from '../contract/team-ids';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('team ids in PostgreSQL and Valkey', () => teamIdsContract(SHARED));
describe('control of keys in PostgreSQL', () => keyControlContract(SHARED));
