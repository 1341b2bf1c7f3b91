import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { StorageModule } from '@sluice/storage';
import { AccessGuard } from './access.guard';
import { Authenticator } from './authenticator';
import { Directory } from './directory';
import { MasterKey } from './master-key';
import { People } from './people';
import { Registry } from './registry';
import { TeamNames } from './team-names';

@Module({
  imports: [StorageModule],
  providers: [
    Authenticator,
    Directory,
    MasterKey,
    People,
    Registry,
    TeamNames,
    { provide: APP_GUARD, useClass: AccessGuard },
  ],
  exports: [Authenticator, Directory, MasterKey, People, Registry, TeamNames],
})
export class AuthModule {}
