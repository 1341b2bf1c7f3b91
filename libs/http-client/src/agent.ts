import type { Agent } from 'undici';
import { createConnector, type NetworkOptions } from './connector';

const CONNECT_TIMEOUT_MS = 10_000;

/**
 * Creates an undici agent that uses the given proxy and CAs. Every outbound request that is not to a provider uses one.
 * undici is loaded at the first call, because many gateways never make such a request.
 */
export async function createAgent(network: NetworkOptions, options: Agent.Options = {}): Promise<Agent> {
  const { Agent } = await import('undici');
  const connect = createConnector(network, CONNECT_TIMEOUT_MS);
  return new Agent({
    ...options,
    connect: ({ protocol, host }, callback) =>
      void connect(new URL(`${protocol}//${host}`)).then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      ),
  });
}
