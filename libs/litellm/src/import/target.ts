import { AccountTransaction, type QueryRunner } from '@sluice/accounts';
import { ConfigError, type ConfigStore, type Snapshot } from '@sluice/config';
import { DataFolder, DataFolderInUseError, Database } from '@sluice/storage';

/** The actor in the audit log. No key can have this name. */
const ACTOR = 'sluice import';

/** Sluice's database, as the target of an import. */
export interface Target extends QueryRunner {
  /** Runs `work` as one transaction. In a dry run there is no `change`, and so no way to write. */
  batch(work: (reader: QueryRunner, change: AccountTransaction | undefined) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

export async function openTarget(snapshot: Snapshot): Promise<Target> {
  const folder = snapshot.postgres ? undefined : lockFolder(snapshot);
  const database = await Database.open(snapshot).catch((error: unknown) => {
    folder?.onApplicationShutdown();
    throw error;
  });
  return {
    kind: database.kind,
    rows: (query) => database.rows(query),
    batch: (work) =>
      database.transaction(async (session) => work(session, await AccountTransaction.begin(session, ACTOR))),
    async close() {
      await database.onApplicationShutdown();
      folder?.onApplicationShutdown();
    },
  };
}

/** A gateway does not poll its embedded database for outside changes, so no gateway may be running on the folder. */
function lockFolder(snapshot: Snapshot): DataFolder {
  try {
    return new DataFolder({ current: snapshot } as ConfigStore);
  } catch (error) {
    if (!(error instanceof DataFolderInUseError)) throw error;
    throw new ConfigError([
      `A gateway is running on ${snapshot.settings.dataDir}, and would not see what is imported into its embedded database. Stop it, import, and start it again. With DATABASE_URL it can stay up.`,
    ]);
  }
}
