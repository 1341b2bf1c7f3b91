import { Change } from '@sluice/auth';
import { ConfigError, type ConfigStore, type Snapshot } from '@sluice/config';
import { DataFolder, Database, type Session } from '@sluice/storage';

/** The actor in the audit log. No key can have this name. */
const ACTOR = 'sluice import';

export type Reader = Pick<Session, 'rows'>;

/** Sluice's database. */
export interface Target extends Reader {
  /** One transaction. In a dry run there is no `change`, and so no way to write. */
  batch(work: (reader: Reader, change: Change | undefined) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

export async function openTarget(snapshot: Snapshot): Promise<Target> {
  const folder = snapshot.postgres ? undefined : lockFolder(snapshot);
  const database = await Database.open(snapshot).catch((error: unknown) => {
    folder?.onApplicationShutdown();
    throw error;
  });
  return {
    rows: (query) => database.rows(query),
    batch: (work) => database.transaction(async (session) => work(session, await Change.begin(session, ACTOR))),
    async close() {
      await database.onApplicationShutdown();
      folder?.onApplicationShutdown();
    },
  };
}

/** A gateway does not look for others' changes to its embedded database, so none may be running. */
function lockFolder(snapshot: Snapshot): DataFolder {
  try {
    return new DataFolder({ current: snapshot } as ConfigStore);
  } catch (error) {
    if (!(error instanceof ConfigError) || !error.message.includes('another Sluice process')) throw error;
    throw new ConfigError([
      `A gateway is running on ${snapshot.settings.dataDir}, and would not see what is imported into its embedded database. Stop it, import, and start it again. With DATABASE_URL it can stay up.`,
    ]);
  }
}
