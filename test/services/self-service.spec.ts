import { scimContract } from '../contract/scim';
import { Company, selfServiceContract } from '../contract/self-service';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('self-service on PostgreSQL', () => {
  const company = new Company(SHARED);
  selfServiceContract(company);
  scimContract(company);
});
