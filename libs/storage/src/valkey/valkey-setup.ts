import type { ValkeyConfig } from '@sluice/config';
import type { ValkeyClient } from './connect-valkey';

/** The server is reachable, but does not match the URL. */
export class ValkeySetupError extends Error {}

/** True if the server rejected a command, as opposed to being unreachable. */
export function isReplyError(error: unknown): error is Error {
  return (error as Error | undefined)?.name === 'ReplyError';
}

/** Resolves if the server responds and can be used as the URL says. */
export async function checkValkey(client: ValkeyClient, { mode, database, tls }: ValkeyConfig): Promise<void> {
  await client.ping();
  if (mode === 'cluster') return;
  const actual = await serverMode(client);
  const scheme = tls ? 'rediss' : 'redis';
  if (actual === 'cluster')
    throw new ValkeySetupError(`the server is part of a cluster. Start the URL with ${scheme}+cluster://`);
  if (actual === 'sentinel')
    throw new ValkeySetupError(`the server is a Sentinel. Use ${scheme}+sentinel://HOST:PORT/NAME`);
  // When the server refuses the database, ioredis goes on in database 0, which may be another deployment's.
  if (database === 0) return;
  await client.select(database).catch((error: Error) => {
    if (!isReplyError(error) || !/^(?:ERR|NOPERM) /.test(error.message)) throw error;
    throw new ValkeySetupError(`the server refuses the database number ${database} (${error.message})`);
  });
}

/**
 * Returns true if one script may use only keys of the same hash slot. That holds for a cluster, and for the hosted
 * services that present a cluster as one server.
 */
export async function isSharded(client: ValkeyClient, { mode }: ValkeyConfig): Promise<boolean> {
  if (mode === 'cluster') return true;
  return client.eval("return redis.call('MGET', unpack(KEYS))", 2, 'sluice:{a}:probe', 'sluice:{b}:probe').then(
    () => false,
    (error: unknown) => {
      if (isReplyError(error)) return true;
      throw error;
    },
  );
}

/** Returns the server's mode from `INFO` or `HELLO`, since hosted servers may refuse either command. */
async function serverMode(client: ValkeyClient): Promise<string | undefined> {
  for (const [command, ...args] of [['info', 'server'], ['hello']] as const) {
    const reply = await client.call(command, ...args).catch((error: Error) => {
      if (!isReplyError(error)) throw error;
    });
    const [, mode] = /mode\W+(standalone|cluster|sentinel)/.exec(JSON.stringify(reply ?? '')) ?? [];
    if (mode !== undefined) return mode;
  }
  return undefined;
}

/** Returns the cause of a failure to connect, which a cluster's client wraps in a generic error. */
export function connectionFailure(error: Error & { lastNodeError?: Error }): Error {
  const cause = error.lastNodeError ?? error;
  // The server has no error code for this case, so the message is matched.
  return isReplyError(cause) && cause.message.includes('cluster support disabled')
    ? new ValkeySetupError('the server is not part of a cluster. Leave +cluster out of the URL')
    : cause;
}
