import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Child, scratchFolder } from '../children';
import { ROOT, SERVICES } from '../paths';

export interface SharedStores {
  readonly env: { readonly DATABASE_URL: string; readonly REDIS_URL: string };
  readonly child: Child;
  stop(): Promise<void>;
}

/** Starts a new PostgreSQL and a new Valkey that outlast a restart of the gateway, and can be measured apart from it. */
export async function startSharedStores(cores: readonly number[] | undefined): Promise<SharedStores> {
  const folder = scratchFolder();
  const script = join(ROOT, 'test/services/with-stores.sh');
  const child = new Child({
    command: ['bash', script, 'sh', '-c', 'echo "$DATABASE_URL $REDIS_URL" && exec cat'],
    folder,
    env: { SERVICES, TMPDIR: folder },
    cores,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const printed = once(createInterface(child.process.stdout as Readable), 'line') as Promise<[string]>;
  const [line] = await Promise.race([printed, child.exited.then(() => [''] as const)]);
  const [DATABASE_URL, REDIS_URL] = line.split(' ');
  if (!DATABASE_URL || !REDIS_URL)
    throw new Error('PostgreSQL and Valkey did not start. test/services/install.sh installs them.');
  const stop = async (): Promise<void> => {
    child.process.stdin?.end();
    await child.exited;
  };
  return { env: { DATABASE_URL, REDIS_URL }, child, stop };
}
