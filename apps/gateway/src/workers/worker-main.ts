import { inspect } from 'node:util';
import type { ConfigError } from '@sluice/config';
import { start } from '../start';
import type { ToPrimary, WorkerLaunch } from './messages';

// A signal to the whole process group must not kill a worker that is still loading. The primary acts on it.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => undefined);

start((gateway) => gateway.serveAsWorker(JSON.parse(process.argv[2] as string) as WorkerLaunch)).catch(
  (error: unknown) => {
    const { problems = [inspect(error)], warnings = [] } = error as Partial<ConfigError>;
    process.send?.({ type: 'failed', problems, warnings } satisfies ToPrimary, () => process.exit(1));
  },
);
