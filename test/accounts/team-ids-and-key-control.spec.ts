import { keyControlContract } from '../contract/key-control';
import { teamIdsContract } from '../contract/team-ids';
import { EMBEDDED } from '../support/deployment';

describe('team ids in SQLite', () => teamIdsContract(EMBEDDED));
describe('control of keys in SQLite', () => keyControlContract(EMBEDDED));
