import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '@sluice/config';
import { journalsIn } from './store-journals';

/** What the operator has left to do after a move. It names the files that hold secrets, and never reads them. */
export function nextSteps({ dataDir, masterKey }: Settings, schema: string): string[] {
  const [master, encryption] = [join(dataDir, 'master.key'), join(dataDir, 'encryption.key')];
  const setAside = journalsIn(dataDir).map((journal) => join(journal, 'set-aside.jsonl'));
  const steps = [
    `Set DATABASE_URL to this database${schema === 'sluice' ? '' : `, and SLUICE_DATABASE_SCHEMA to ${schema}`}. Several replicas also need REDIS_URL.`,
    masterKey === undefined &&
      existsSync(master) &&
      `Set SLUICE_MASTER_KEY to the content of ${master}, so that every replica has the same master key.`,
    existsSync(encryption) &&
      `Set SLUICE_ENCRYPTION_KEY to the content of ${encryption}, unless you have replaced that key. Stored credentials cannot be read without it.`,
    ...setAside.filter(existsSync).map((file) => `Keep ${file}. Its lines are in neither database.`),
    'Start the gateway. Do not start it on the embedded database again, since later changes cannot be merged.',
    `When you no longer need to go back, move ${join(dataDir, 'sluice.db')} and any sluice.db-wal and sluice.db-shm out of the data folder.`,
  ];
  return steps.filter((step) => step !== false).map((step, i) => `${i + 1}. ${step}`);
}
