import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { Alerts } from './budgets/alerts';
import { DailyUsage } from './budgets/daily-usage';
import { Spending } from './budgets/spending';
import { Contents } from './contents/contents';
import { Ledger } from './ledger/ledger';
import { LedgerWriter } from './ledger/ledger-writer';
import { ReplicaBacklogs } from './ledger/replica-backlogs';
import { Retention } from './ledger/retention';
import { Objects } from './objects/objects';
import { Prices } from './prices';
import { Reports } from './reports/reports';
import { Timings } from './reports/timings';
import { Outbox } from './webhooks/outbox';

@Module({
  imports: [StorageModule],
  providers: [
    Alerts,
    Contents,
    DailyUsage,
    Ledger,
    LedgerWriter,
    Objects,
    Outbox,
    Prices,
    ReplicaBacklogs,
    Reports,
    Retention,
    Spending,
    Timings,
  ],
  exports: [Contents, DailyUsage, Ledger, Objects, Outbox, Prices, ReplicaBacklogs, Reports, Spending, Timings],
})
export class UsageModule {}
