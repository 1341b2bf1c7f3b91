import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ConfigError, ConfigStore, loadOrCreateKey } from '@sluice/config';
import { Secret } from '@sluice/core';

/** The configured master key or, failing that, one that is generated once and kept in the data folder. */
@Injectable()
export class MasterKey {
  /** The file that holds the generated key, if that key is in use. */
  readonly file: string | undefined;
  private readonly generated: Secret | undefined;

  constructor(private readonly config: ConfigStore) {
    const { masterKey, dataDir } = config.current.settings;
    if (masterKey !== undefined) return;
    this.file = join(dataDir, 'master.key');
    this.generated = loadOrGenerate(this.file);
  }

  get current(): Secret {
    // A reload cannot remove a configured key, so there is always one of the two.
    return this.config.current.settings.masterKey ?? (this.generated as Secret);
  }
}

function loadOrGenerate(file: string): Secret {
  let key: string;
  try {
    key = loadOrCreateKey(file, `sk-sluice-${randomBytes(24).toString('hex')}`);
  } catch (error) {
    const cause = (error as Error).message;
    throw new ConfigError([
      `SLUICE_DATA_DIR: cannot keep a master key in ${file} (${cause}). Set SLUICE_MASTER_KEY, or name another folder.`,
    ]);
  }
  if (!/^[!-~]+$/.test(key)) throw new ConfigError([`${file}: does not hold a key. Delete it to generate a new one.`]);
  return new Secret(key);
}
