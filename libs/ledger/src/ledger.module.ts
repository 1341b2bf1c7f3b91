import { Module } from '@nestjs/common';
import { ExportsModule } from '@sluice/exports';
import { PricingModule } from '@sluice/pricing';
import { StorageModule } from '@sluice/storage';
import { Backfill } from './backfill/backfill';
import { ContentLog } from './contents/content-log';
import { ContentsRepository } from './contents/contents.repository';
import { AdjustmentsRepository } from './corrections/adjustments.repository';
import { RepricingStep } from './corrections/repricing-step';
import { Repricings } from './corrections/repricings';
import { Failures } from './failures/failures';
import { FailuresRepository } from './failures/failures.repository';
import { Ledger } from './ledger';
import { LedgerWriter } from './ledger-writer';
import { Refusals } from './refusals/refusals';
import { RefusalsRepository } from './refusals/refusals.repository';
import { ReplicaBacklogs } from './replicas/replica-backlogs';
import { ReplicasRepository } from './replicas/replicas.repository';
import { Reports } from './reports/reports';
import { RollupReportsRepository } from './reports/rollup-reports.repository';
import { Timings } from './reports/timings';
import { Retention } from './retention/retention';
import { CustomerSpendRepository } from './rollups/customer-spend.repository';
import { LatencyRepository } from './rollups/latency.repository';
import { RollupsRepository } from './rollups/rollups.repository';
import { SpendRepository } from './rollups/spend.repository';
import { RequestsRepository } from './rows/requests.repository';

const EXPORTED = [
  AdjustmentsRepository,
  ContentLog,
  CustomerSpendRepository,
  Failures,
  Ledger,
  LedgerWriter,
  Refusals,
  ReplicaBacklogs,
  Reports,
  Repricings,
  Retention,
  RollupsRepository,
  SpendRepository,
  Timings,
];

@Module({
  imports: [ExportsModule, PricingModule, StorageModule],
  providers: [
    ...EXPORTED,
    Backfill,
    ContentsRepository,
    FailuresRepository,
    LatencyRepository,
    RefusalsRepository,
    ReplicasRepository,
    RepricingStep,
    RequestsRepository,
    RollupReportsRepository,
  ],
  exports: EXPORTED,
})
export class LedgerModule {}
