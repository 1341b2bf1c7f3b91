import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { CacheModule } from '@sluice/cache';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { PricingModule } from '@sluice/pricing';
import { RoutingModule } from '@sluice/routing';
import { AuditController } from './audit/audit.controller';
import { BudgetsController } from './budgets/budgets.controller';
import { CacheController } from './cache/cache.controller';
import { CompanyViews } from './company/company-views';
import { OrganizationController } from './company/organization.controller';
import { ProviderBudgetsController } from './company/provider-budgets.controller';
import { TagsController } from './company/tags.controller';
import { Adjustments } from './corrections/adjustments';
import { AdjustmentsController } from './corrections/adjustments.controller';
import { RepricingsController } from './corrections/repricings.controller';
import { CustomerViews } from './customers/customer-views';
import { CustomersController } from './customers/customers.controller';
import { KeyReader } from './keys/key-views';
import { KeysController } from './keys/keys.controller';
import { LearnedRulesController } from './models/learned-rules.controller';
import { AdminModelsController } from './models/models.controller';
import { OpenApiController } from './openapi.controller';
import { PolicyViews } from './policies/policy-views';
import { RefusalsController } from './refusals/refusals.controller';
import { CostViews } from './requests/cost-views';
import { RequestsController } from './requests/requests.controller';
import { Teams } from './teams/team-views';
import { TeamsController } from './teams/teams.controller';
import { GroupLabels } from './usage/group-labels';
import { SeriesViews } from './usage/series-views';
import { UsageViews } from './usage/usage-views';
import { UsageController } from './usage/usage.controller';
import { MemberViews } from './users/member-views';
import { MembersController } from './users/members.controller';
import { UserViews } from './users/user-views';
import { UsersController } from './users/users.controller';

@Module({
  imports: [
    AccountsModule,
    AuthModule,
    CacheModule,
    LimitsModule,
    RoutingModule,
    BudgetsModule,
    LedgerModule,
    PricingModule,
  ],
  controllers: [
    KeysController,
    TeamsController,
    UsersController,
    MembersController,
    CustomersController,
    OrganizationController,
    TagsController,
    ProviderBudgetsController,
    UsageController,
    RequestsController,
    RefusalsController,
    RepricingsController,
    AdjustmentsController,
    AuditController,
    BudgetsController,
    CacheController,
    AdminModelsController,
    LearnedRulesController,
    OpenApiController,
  ],
  providers: [
    Adjustments,
    CompanyViews,
    CostViews,
    CustomerViews,
    GroupLabels,
    KeyReader,
    MemberViews,
    PolicyViews,
    SeriesViews,
    Teams,
    UsageViews,
    UserViews,
  ],
})
export class AdminModule {}
