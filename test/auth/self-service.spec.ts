import { scimContract } from '../contract/scim';
import { Company, selfServiceContract } from '../contract/self-service';
import { EMBEDDED } from '../support/deployment';

describe('self-service on SQLite', () => {
  const company = new Company(EMBEDDED);
  selfServiceContract(company);
  scimContract(company);
});
