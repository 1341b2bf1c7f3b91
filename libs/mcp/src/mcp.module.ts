import { Module } from '@nestjs/common';
import { AuthModule } from '@sluice/auth';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { McpLoader } from './mcp-loader';
import { McpRoutes } from './mcp-routes';

/** Has only the routes. `McpLoader` loads the rest of the library when it is first needed. */
@Module({
  imports: [AuthModule, HttpServerModule, InferenceModule],
  providers: [McpLoader, McpRoutes],
  exports: [McpLoader],
})
export class McpModule {}
