import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { AccountStore } from './account-store';
import { AccountDirectory } from './account-directory';
import { CustomerEditor } from './customers/customer-editor';
import { KeyEditor } from './keys/key-editor';
import { MemberKeys } from './keys/member-keys';
import { NamedAccountEditor } from './named/named-account-editor';
import { TeamEditor } from './teams/team-editor';
import { TeamListing } from './teams/team-listing';
import { TeamLookup } from './teams/team-lookup';
import { TeamNames } from './teams/team-names';
import { UserEditor } from './users/user-editor';

const SERVICES = [
  ...[AccountDirectory, AccountStore, TeamListing, TeamLookup, TeamNames],
  ...[CustomerEditor, KeyEditor, NamedAccountEditor, TeamEditor, UserEditor],
];

@Module({ imports: [StorageModule], providers: [...SERVICES, MemberKeys], exports: SERVICES })
export class AccountsModule {}
