import type { ValkeyConfig } from '@sluice/config';
import type { Cluster, Redis, RedisOptions } from 'ioredis';
import { useTlsForEachHost } from './sentinel-tls';
import { valkeyTls } from './valkey-tls';

export type ValkeyClient = Redis | Cluster;

/** The client reconnects if the server has been silent this long while a command is waiting. */
const SILENCE_MS = 5000;

/** Creates a client that never queues or resends a command, so that only the calling code decides on retries. */
export async function connectValkey(config: ValkeyConfig): Promise<ValkeyClient> {
  const { Cluster, Redis } = await import('ioredis');
  const { mode, nodes, username, database, masterName } = config;
  const password = config.password?.reveal();
  const tlsFor = (host = ''): RedisOptions['tls'] => (config.tls ? valkeyTls(config, host) : undefined);
  const tls = tlsFor(nodes[0]?.host);
  const retry = (times: number): number => Math.min(times * 100, 1000);
  const connection = { username, password, tls, connectTimeout: SILENCE_MS, socketTimeout: SILENCE_MS };
  const once = { autoResendUnfulfilledCommands: false, maxRetriesPerRequest: 0 };
  if (mode === 'cluster') {
    const cluster = new Cluster([...nodes], {
      redisOptions: { ...connection, ...once },
      enableOfflineQueue: false,
      clusterRetryStrategy: retry,
      // Skip the DNS lookup, because a certificate names the host and not its current address.
      dnsLookup: (address, found) => found(null, address),
    });
    return cluster.on('+node', ({ options }: Redis) => (options.tls = tlsFor(options.host)));
  }
  const single = { ...connection, ...once, db: database, enableOfflineQueue: false, retryStrategy: retry };
  if (mode === 'single') return new Redis({ ...single, ...nodes[0], reconnectOnError: isDemoted });
  const client = new Redis({
    ...single,
    reconnectOnError: isDemoted,
    sentinels: [...nodes],
    name: masterName,
    sentinelPassword: config.sentinelPassword?.reveal(),
    sentinelRetryStrategy: retry,
    sentinelCommandTimeout: SILENCE_MS,
    enableTLSForSentinelMode: config.tls,
    failoverDetector: true,
    lazyConnect: true,
  });
  if (config.tls) useTlsForEachHost(client, tlsFor);
  client.connect().catch(() => undefined);
  return client;
}

/** After a failover, a managed service's old primary stays connected and refuses to write. */
function isDemoted(error: Error): boolean {
  return error.message.startsWith('READONLY');
}
