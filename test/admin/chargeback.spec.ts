import { chargebackContract } from '../contract/chargeback';
import { EMBEDDED } from '../support/deployment';

describe('chargeback in SQLite', () => chargebackContract(EMBEDDED));
