import { Module } from '@nestjs/common';
import { AuthModule } from '@sluice/auth';
import { CacheModule } from '@sluice/cache';
import { RoutingModule } from '@sluice/routing';
import { UsageModule } from '@sluice/usage';
import { AuditController } from './audit/audit.controller';
import { CacheController } from './cache/cache.controller';
import { GrantViews } from './grants/grant-views';
import { AdminBodies } from './input/admin-bodies';
import { KeyEditor } from './keys/key-editor';
import { KeyReader } from './keys/key-reader';
import { KeysController } from './keys/keys.controller';
import { AdminModelsController } from './models/models.controller';
import { OpenApiController } from './openapi.controller';
import { RequestsController } from './requests/requests.controller';
import { Teams } from './teams/teams';
import { TeamsController } from './teams/teams.controller';
import { UsageViews } from './usage/usage-views';
import { UsageController } from './usage/usage.controller';

@Module({
  imports: [AuthModule, CacheModule, RoutingModule, UsageModule],
  controllers: [
    KeysController,
    TeamsController,
    UsageController,
    RequestsController,
    AuditController,
    CacheController,
    AdminModelsController,
    OpenApiController,
  ],
  providers: [AdminBodies, GrantViews, KeyEditor, KeyReader, Teams, UsageViews],
  exports: [KeyEditor, Teams],
})
export class AdminModule {}
