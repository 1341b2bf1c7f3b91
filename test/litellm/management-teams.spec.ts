import { managementContract } from '../contract/litellm-management';
import { EMBEDDED } from '../support/deployment';

managementContract(EMBEDDED);
