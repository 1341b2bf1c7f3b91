import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { AccountStore } from './account-store';
import { AccountDirectory } from './account-directory';
import { KeyEditor } from './keys/key-editor';
import { TeamEditor } from './teams/team-editor';
import { TeamListing } from './teams/team-listing';
import { TeamNames } from './teams/team-names';

const SERVICES = [AccountDirectory, KeyEditor, AccountStore, TeamEditor, TeamListing, TeamNames];

@Module({ imports: [StorageModule], providers: SERVICES, exports: SERVICES })
export class AccountsModule {}
