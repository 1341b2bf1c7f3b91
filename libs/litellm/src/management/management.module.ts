import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AdminModule } from '@sluice/admin';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { LedgerModule } from '@sluice/ledger';
import { StorageModule } from '@sluice/storage';
import { Budgets } from './company/budgets';
import { BudgetsController } from './company/budgets.controller';
import { Customers } from './company/customers';
import { CustomersController } from './company/customers.controller';
import { ProviderBudgetsController } from './company/provider-budgets.controller';
import { Tags } from './company/tags';
import { TagsController } from './company/tags.controller';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { KeyInput } from './key-input';
import { KeysController } from './keys.controller';
import { DailyActivity } from './spend/daily-activity';
import { DailySums } from './spend/daily-sums';
import { ResetsController } from './spend/resets.controller';
import { SpendLogs } from './spend/spend-logs';
import { SpendController } from './spend/spend.controller';
import { TeamChanges } from './team-changes';
import { TeamFinder } from './team-finder';
import { TeamLists } from './team-lists';
import { TeamsController } from './teams.controller';
import { Transactions } from './transactions';
import { Members } from './users/members';
import { UserChanges } from './users/user-changes';
import { UserFinder } from './users/user-finder';
import { UserLists } from './users/user-lists';
import { UsersController } from './users/users.controller';
import { Views } from './views';

@Module({
  imports: [AccountsModule, AdminModule, AuthModule, StorageModule, BudgetsModule, LedgerModule],
  controllers: [
    ...[KeysController, TeamsController, UsersController, SpendController, ResetsController],
    ...[BudgetsController, CustomersController, ProviderBudgetsController, TagsController],
  ],
  providers: [
    Budgets,
    Customers,
    DailyActivity,
    DailySums,
    KeyChanges,
    KeyFinder,
    KeyInput,
    Members,
    SpendLogs,
    Tags,
    TeamChanges,
    TeamFinder,
    TeamLists,
    Transactions,
    UserChanges,
    UserFinder,
    UserLists,
    Views,
  ],
})
export class ManagementModule {}
