import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { CacheModule } from '@sluice/cache';
import { EncryptionModule } from '@sluice/encryption';
import { InferenceModule } from '@sluice/inference';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { McpModule } from '@sluice/mcp';
import { PricingModule } from '@sluice/pricing';
import { ProvidersModule } from '@sluice/providers';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { StoredCatalogModule } from '@sluice/stored-catalog';
import { AuditController } from './audit/audit.controller';
import { BudgetsController } from './budgets/budgets.controller';
import { CacheController } from './cache/cache.controller';
import { CatalogController } from './catalog/catalog.controller';
import { DrainsController } from './catalog/drains.controller';
import { EncryptionController } from './catalog/encryption.controller';
import { Entries } from './catalog/entries';
import { ProviderTests } from './catalog/provider-tests';
import { ProvidersController } from './catalog/providers.controller';
import { CompanyChanges } from './company/company-changes';
import { CompanyViews } from './company/company-views';
import { OrganizationController } from './company/organization.controller';
import { ProviderBudgetsController } from './company/provider-budgets.controller';
import { TagsController } from './company/tags.controller';
import { Adjustments } from './corrections/adjustments';
import { AdjustmentsController } from './corrections/adjustments.controller';
import { RepricingsController } from './corrections/repricings.controller';
import { CustomerViews } from './customers/customer-views';
import { CustomersController } from './customers/customers.controller';
import { KeyAccounts } from './keys/key-accounts';
import { KeyViews } from './keys/key-views';
import { KeysController } from './keys/keys.controller';
import { McpServerTests } from './mcp-servers/mcp-server-tests';
import { McpServerViews } from './mcp-servers/mcp-server-views';
import { McpServersController } from './mcp-servers/mcp-servers.controller';
import { LearnedRulesController } from './models/learned-rules.controller';
import { ModelTests } from './models/model-tests';
import { ModelViews } from './models/model-views';
import { AdminModelsController } from './models/models.controller';
import { Payers } from './models/payers';
import { TargetErrorsController } from './models/target-errors.controller';
import { OpenApiController } from './openapi.controller';
import { KeyIssuer } from './policies/key-issuer';
import { PolicyViews } from './policies/policy-views';
import { RefusalsController } from './refusals/refusals.controller';
import { CostViews } from './requests/cost-views';
import { RequestsController } from './requests/requests.controller';
import { TeamViews } from './teams/team-views';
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
    EncryptionModule,
    InferenceModule,
    McpModule,
    ProvidersModule,
    StorageModule,
    StoredCatalogModule,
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
    TargetErrorsController,
    ProvidersController,
    McpServersController,
    DrainsController,
    CatalogController,
    EncryptionController,
    LearnedRulesController,
    OpenApiController,
  ],
  providers: [
    Adjustments,
    CompanyChanges,
    CompanyViews,
    CostViews,
    CustomerViews,
    Entries,
    GroupLabels,
    KeyAccounts,
    KeyIssuer,
    KeyViews,
    McpServerTests,
    McpServerViews,
    MemberViews,
    ModelTests,
    ModelViews,
    Payers,
    PolicyViews,
    ProviderTests,
    SeriesViews,
    TeamViews,
    UsageViews,
    UserViews,
  ],
})
export class AdminModule {}
