import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { ExportsModule } from '@sluice/exports';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { StorageModule } from '@sluice/storage';
import { Alerts } from './alerts';
import { AlertsRepository } from './alerts.repository';
import { CustomerRetention } from './customer-retention';
import { DailyLimits } from './daily-limits';
import { JobHolds } from './job-holds';
import { SpendChanges } from './spend-changes';
import { Spending } from './spending';

@Module({
  imports: [AccountsModule, ExportsModule, LedgerModule, LimitsModule, StorageModule],
  providers: [SpendChanges, Alerts, AlertsRepository, CustomerRetention, DailyLimits, JobHolds, Spending],
  exports: [DailyLimits, JobHolds, Spending],
})
export class BudgetsModule {}
