import { mcpContract } from '../contract/mcp';
import { sharedBackend } from './shared-backend';

const { backend: SHARED } = sharedBackend();

describe('MCP on two replicas', () => mcpContract(SHARED));
