import type { Backend } from '../support/deployment';
import { PostgresServer } from './postgres-server';
import { ValkeyServer } from './valkey-server';

/** Two replicas on servers that start before the suite. Each deployment has a schema and a database number of its own. */
export function sharedBackend() {
  let serial = 0;
  const servers = {} as { postgres: PostgresServer; valkey: ValkeyServer };
  beforeAll(async () => {
    [servers.postgres, servers.valkey] = await Promise.all([PostgresServer.start(), ValkeyServer.start()]);
  });
  const backend: Backend = {
    replicas: 2,
    fresh: () => ({
      DATABASE_URL: servers.postgres.url,
      SLUICE_DATABASE_SCHEMA: `own_${++serial}`,
      REDIS_URL: `${servers.valkey.url}/${serial}`,
      SLUICE_STORE_TIMEOUT: '5s',
    }),
  };
  return { backend, servers };
}
