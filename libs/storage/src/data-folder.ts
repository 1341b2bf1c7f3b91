import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ConfigError, ConfigStore, type Snapshot } from '@sluice/config';
import Sqlite from 'libsql';

/** Another process holds the lock on the data folder. */
class DataFolderInUseError extends ConfigError {}

/**
 * This process's part of the data folder, which it locks exclusively until it ends. The first worker uses the folder
 * itself, as a single process does, and each other worker uses `workers/NUMBER` in it.
 */
@Injectable()
export class DataFolder {
  readonly path: string;
  /** The folders of workers beyond the current count, which the first worker also locks and takes over. */
  readonly formerWorkers: readonly string[];
  private readonly locks: Sqlite.Database[];

  constructor(config: ConfigStore) {
    const { settings, workers } = config.current;
    const others = join(settings.dataDir, 'workers');
    this.path = workers.number === 1 ? settings.dataDir : join(others, `${workers.number}`);
    const own = lock(this.path);
    this.formerWorkers = (workers.number === 1 && existsSync(others) ? readdirSync(others) : [])
      .filter((name) => /^\d+$/.test(name) && Number(name) > workers.count)
      .map((name) => join(others, name));
    this.locks = [own, ...this.formerWorkers.map(lock)];
  }

  onApplicationShutdown(): void {
    for (const held of this.locks) held.close();
  }
}

/** Locks the data folder for a command. `whenInUse` is the error's message if another process holds it. */
export function lockDataFolder(snapshot: Snapshot, whenInUse: string): DataFolder {
  try {
    return new DataFolder({ current: snapshot } as ConfigStore);
  } catch (error) {
    throw error instanceof DataFolderInUseError ? new ConfigError([whenInUse]) : error;
  }
}

/** Node cannot lock a file, but SQLite can. The operating system releases the lock however the process ends. */
function lock(folder: string): Sqlite.Database {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const held = new Sqlite(join(folder, 'lock'), { timeout: 0 });
    held.exec('pragma journal_mode = off; begin exclusive');
    return held;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_BUSY')
      throw new DataFolderInUseError([
        `SLUICE_DATA_DIR: another Sluice process is using ${folder}. Each needs a folder of its own, and replicas share DATABASE_URL.`,
      ]);
    throw new ConfigError([
      `SLUICE_DATA_DIR: cannot write in ${folder} (${message}). The ledger's journal needs a folder.`,
    ]);
  }
}
