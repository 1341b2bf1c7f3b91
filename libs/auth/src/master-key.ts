import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ConfigError, ConfigStore } from '@sluice/config';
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
    this.generated = loadOrGenerate(dataDir, this.file);
  }

  get current(): Secret {
    // A reload cannot remove a configured key, so there is always one of the two.
    return this.config.current.settings.masterKey ?? (this.generated as Secret);
  }
}

function loadOrGenerate(folder: string, file: string): Secret {
  let key: string;
  try {
    if (!existsSync(file)) generate(folder, file);
    key = readFileSync(file, 'utf8').trim();
  } catch (error) {
    const cause = (error as Error).message;
    throw new ConfigError([
      `SLUICE_DATA_DIR: cannot keep a master key in ${file} (${cause}). Set SLUICE_MASTER_KEY, or name another folder.`,
    ]);
  }
  if (!/^[!-~]+$/.test(key)) throw new ConfigError([`${file}: does not hold a key. Delete it to generate a new one.`]);
  return new Secret(key);
}

/** Writes a temporary file and then links it, so that neither a crash nor a second process can leave a partial key. */
function generate(folder: string, file: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const temporary = `${file}.${randomBytes(4).toString('hex')}`;
  writeFileSync(temporary, `sk-sluice-${randomBytes(24).toString('hex')}\n`, { mode: 0o600 });
  try {
    linkSync(temporary, file);
  } catch {
    // Some mounts have no hard links.
    if (!existsSync(file)) writeFileSync(file, readFileSync(temporary), { mode: 0o600, flag: 'wx' });
  } finally {
    rmSync(temporary);
  }
}
