import { Module } from '@nestjs/common';
import { ConfigStore, type Snapshot } from '@sluice/config';
import { DataFolder } from './data-folder';
import { Database } from './database';
import { checkLeftoverSqlite } from './leftover-sqlite';
import { Valkey } from './valkey/valkey';

const valkey = {
  provide: Valkey,
  inject: [ConfigStore],
  useFactory: ({ current }: ConfigStore): Promise<Valkey> => Valkey.open(current),
};

const database = {
  provide: Database,
  // The folder is locked before anything in it is opened.
  inject: [ConfigStore, DataFolder],
  useFactory: ({ current }: ConfigStore): Promise<Database> => openDatabase(current),
};

async function openDatabase(snapshot: Snapshot): Promise<Database> {
  const opened = await Database.open(snapshot);
  if (snapshot.postgres === undefined) return opened;
  const { urlSchema } = snapshot.postgres;
  const leftover = await checkLeftoverSqlite(snapshot.settings.dataDir, opened);
  if (leftover !== undefined) opened.warningsAtStart.push(leftover);
  if (urlSchema !== undefined && (opened.schema ?? urlSchema) !== urlSchema)
    opened.warningsAtStart.push(
      `Sluice uses the schema "${opened.schema}" and not the URL's "${urlSchema}", because its tables are already there or the URL's schema holds another application's. Set SLUICE_DATABASE_SCHEMA to choose.`,
    );
  return opened;
}

@Module({ providers: [DataFolder, valkey, database], exports: [DataFolder, Valkey, Database] })
export class StorageModule {}
