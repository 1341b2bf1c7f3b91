import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ConfigError, ConfigStore } from '@sluice/config';
import Sqlite from 'libsql';

/** Another process holds the lock on the data folder. */
export class DataFolderInUseError extends ConfigError {}

/** The data folder, which this process locks exclusively until it ends. */
@Injectable()
export class DataFolder {
  readonly path: string;
  /** Node cannot lock a file, but SQLite can. The operating system releases the lock however the process ends. */
  private readonly lock: Sqlite.Database;

  constructor(config: ConfigStore) {
    this.path = config.current.settings.dataDir;
    try {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      this.lock = new Sqlite(join(this.path, 'lock'), { timeout: 0 });
      this.lock.exec('pragma journal_mode = off; begin exclusive');
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'SQLITE_BUSY')
        throw new DataFolderInUseError([
          `SLUICE_DATA_DIR: another Sluice process is using ${this.path}. Each needs a folder of its own, and replicas share DATABASE_URL.`,
        ]);
      throw new ConfigError([
        `SLUICE_DATA_DIR: cannot write in ${this.path} (${message}). The ledger's journal needs a folder.`,
      ]);
    }
  }

  onApplicationShutdown(): void {
    this.lock.close();
  }
}
