import { chargebackContract } from '../contract/chargeback';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();

describe('chargeback in PostgreSQL', () => chargebackContract(backend, () => servers.valkey.cli('flushall')));
