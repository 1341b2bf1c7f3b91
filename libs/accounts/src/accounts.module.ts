import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { Registry } from './account-store';
import { Directory } from './directory';
import { KeyEditor } from './keys/key-editor';
import { TeamEditor } from './teams/team-editor';
import { TeamListing } from './teams/team-listing';
import { TeamNames } from './teams/team-names';

const SERVICES = [Directory, KeyEditor, Registry, TeamEditor, TeamListing, TeamNames];

@Module({ imports: [StorageModule], providers: SERVICES, exports: SERVICES })
export class AccountsModule {}
