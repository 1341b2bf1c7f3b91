import { Global, Logger, Module } from '@nestjs/common';
import { RequestRecords } from './request-record';
import { Traces } from './traces';

const records = {
  provide: RequestRecords,
  useFactory: (): RequestRecords =>
    new RequestRecords((error, { id }) =>
      new Logger('gateway').error(
        `An observer of the request ${id} failed: ${(error as Error)?.stack ?? String(error)}`,
      ),
    ),
};

@Global()
@Module({ providers: [records, Traces], exports: [RequestRecords, Traces] })
export class CoreModule {}
