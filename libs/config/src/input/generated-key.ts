import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Returns the key that `file` holds. If there is no such file, it is created with `newKey`. */
export function loadOrCreateKey(file: string, newKey: string): string {
  if (!existsSync(file)) create(file, newKey);
  return readFileSync(file, 'utf8').trim();
}

/** Writes a temporary file and then links it, so that neither a crash nor a second process can leave a partial key. */
function create(file: string, key: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const temporary = `${file}.${randomBytes(4).toString('hex')}`;
  writeFileSync(temporary, `${key}\n`, { mode: 0o600 });
  try {
    linkSync(temporary, file);
  } catch {
    // Some mounts have no hard links.
    if (!existsSync(file)) writeFileSync(file, readFileSync(temporary), { mode: 0o600, flag: 'wx' });
  } finally {
    rmSync(temporary);
  }
}
