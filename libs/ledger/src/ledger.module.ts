import { Module } from '@nestjs/common';
import { ExportsModule } from '@sluice/exports';
import { StorageModule } from '@sluice/storage';
import { ContentLog } from './contents/content-log';
import { ContentsRepository } from './contents/contents.repository';
import { Ledger } from './ledger';
import { LedgerWriter } from './ledger-writer';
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
  ContentLog,
  CustomerSpendRepository,
  Ledger,
  LedgerWriter,
  ReplicaBacklogs,
  Reports,
  Retention,
  RollupsRepository,
  SpendRepository,
  Timings,
];

@Module({
  imports: [ExportsModule, StorageModule],
  providers: [
    ...EXPORTED,
    ContentsRepository,
    LatencyRepository,
    ReplicasRepository,
    RequestsRepository,
    RollupReportsRepository,
  ],
  exports: EXPORTED,
})
export class LedgerModule {}
