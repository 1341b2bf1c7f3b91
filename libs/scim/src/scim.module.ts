import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { StorageModule } from '@sluice/storage';
import { ScimGroups } from './groups/scim-groups';
import { TeamSync } from './groups/team-sync';
import { ScimRoutes } from './scim-routes';
import { ScimUsers } from './users/scim-users';

@Module({ imports: [AccountsModule, StorageModule], providers: [ScimGroups, ScimRoutes, ScimUsers, TeamSync] })
export class ScimModule {}
