import { Module } from '@nestjs/common';
import { ExportsModule } from '@sluice/exports';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { StorageModule } from '@sluice/storage';
import { Alerts } from './alerts';
import { AlertsRepository } from './alerts.repository';
import { DailyLimits } from './daily-limits';
import { JobHolds } from './job-holds';
import { Spending } from './spending';

@Module({
  imports: [ExportsModule, LedgerModule, LimitsModule, StorageModule],
  providers: [Alerts, AlertsRepository, DailyLimits, JobHolds, Spending],
  exports: [DailyLimits, JobHolds, Spending],
})
export class BudgetsModule {}
