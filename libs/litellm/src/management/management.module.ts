import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AdminModule } from '@sluice/admin';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { LedgerModule } from '@sluice/ledger';
import { StorageModule } from '@sluice/storage';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { KeyInput } from './key-input';
import { KeysController } from './keys.controller';
import { Members } from './members';
import { DailyActivity } from './spend/daily-activity';
import { DailySums } from './spend/daily-sums';
import { SpendLogs } from './spend/spend-logs';
import { SpendController } from './spend/spend.controller';
import { TeamChanges } from './team-changes';
import { TeamFinder } from './team-finder';
import { TeamLists } from './team-lists';
import { TeamsController } from './teams.controller';
import { Users } from './users';
import { UsersController } from './users.controller';
import { Views } from './views';

@Module({
  imports: [AccountsModule, AdminModule, AuthModule, StorageModule, BudgetsModule, LedgerModule],
  controllers: [KeysController, TeamsController, UsersController, SpendController],
  providers: [
    DailyActivity,
    DailySums,
    KeyChanges,
    KeyFinder,
    KeyInput,
    Members,
    SpendLogs,
    TeamChanges,
    TeamFinder,
    TeamLists,
    Users,
    Views,
  ],
})
export class ManagementModule {}
