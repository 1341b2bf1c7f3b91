import { managementContract } from '../contract/litellm-management';
import { sharedBackend } from './shared-backend';

managementContract(sharedBackend().backend);
