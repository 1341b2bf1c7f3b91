import { mcpContract } from '../contract/mcp';
import { EMBEDDED } from '../support/deployment';

describe('MCP on one replica', () => mcpContract(EMBEDDED));
