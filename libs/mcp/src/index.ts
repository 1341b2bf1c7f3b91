export { McpLoader } from './mcp-loader';
export { McpModule } from './mcp.module';
export type { Connections, Person } from './credentials/connections';
export type { Inspection } from './joined/inspector';
