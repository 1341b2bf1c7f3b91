import type { Redis, RedisOptions, SentinelAddress } from 'ioredis';

/** Two undocumented methods of ioredis's Sentinel connector. The tests with a real Sentinel check that they still work. */
interface SentinelConnector {
  connectToSentinel(sentinel: SentinelAddress, options?: RedisOptions): Redis;
  resolveMaster(sentinel: Redis): Promise<SentinelAddress | null>;
}

/**
 * Gives each Sentinel and each primary its own TLS options, because SNI differs by host. No public API can do this:
 * ioredis takes one set of TLS options for all Sentinels, and one for whichever server is the primary.
 */
export function useTlsForEachHost(client: Redis, tlsFor: (host?: string) => RedisOptions['tls']): void {
  const { connector } = client as unknown as { connector: SentinelConnector };
  const connectToSentinel = connector.connectToSentinel.bind(connector);
  const resolveMaster = connector.resolveMaster.bind(connector);
  connector.connectToSentinel = (sentinel, options) =>
    connectToSentinel(sentinel, { ...options, tls: tlsFor(sentinel.host) });
  connector.resolveMaster = async (sentinel) => {
    const primary = await resolveMaster(sentinel);
    client.options.tls = tlsFor(primary?.host);
    return primary;
  };
}
