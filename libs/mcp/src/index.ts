export { McpLoader } from './mcp-loader';
export { McpModule } from './mcp.module';
export type { Inspection } from './joined/inspector';
