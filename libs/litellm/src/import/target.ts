import { AccountTransaction, type QueryRunner } from '@sluice/accounts';
import type { Snapshot } from '@sluice/config';
import { lockDataFolder, Database } from '@sluice/storage';
import type { Batch } from './outcomes';

/** The actor in the audit log. No key can have this name. */
export const ACTOR = 'sluice import';

/** Sluice's database, as the target of an import. */
export interface Target extends QueryRunner {
  /** True in a dry run on a database that this release has not migrated yet. */
  readonly isOutdated?: boolean;
  /** Runs `work` as one transaction. */
  batch(work: (batch: Batch) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** A gateway does not poll its embedded database for outside changes, so no gateway may be running on the folder. */
export async function openTarget(snapshot: Snapshot): Promise<Target> {
  const whenInUse = `A gateway is running on ${snapshot.settings.dataDir}, and would not see what is imported into its embedded database. Stop it, import, and start it again. With DATABASE_URL it can stay up.`;
  const folder = snapshot.postgres ? undefined : lockDataFolder(snapshot, whenInUse);
  const database = await Database.open(snapshot).catch((error: unknown) => {
    folder?.onApplicationShutdown();
    throw error;
  });
  return {
    kind: database.kind,
    rows: (query) => database.rows(query),
    batch: (work) =>
      database.transaction(async (session) =>
        work({ reader: session, change: await AccountTransaction.begin(session, ACTOR) }),
      ),
    async close() {
      await database.onApplicationShutdown();
      folder?.onApplicationShutdown();
    },
  };
}
