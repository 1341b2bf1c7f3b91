import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** The range lies below the system's ephemeral ports, which begin at 32768 on Linux and 49152 on macOS. */
const FIRST = 20_000;
const LAST = 29_999;
const ATTEMPTS = 100;

/**
 * Returns a free loopback port for a server that starts later, or that restarts. A port from `listen(0)` is not safe
 * for this: once it is closed, the system may give it to any other listener or outgoing connection.
 */
export async function freePort(pick: () => number = () => randomInt(FIRST, LAST + 1)): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = pick();
    try {
      // The lock comes first, since the check itself occupies the port for a moment.
      await lockPort(port);
      await requireFree(port);
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error(`Found no free port in ${ATTEMPTS} attempts.`);
}

/** Rejects with `EADDRINUSE` if the port is in use. */
export async function requireFree(port: number): Promise<void> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  await once(server.close(), 'close');
}

/**
 * Binds the UDP port of the same number until this process exits. That keeps other users of `freePort` off the port,
 * and leaves it free for TCP.
 */
async function lockPort(port: number): Promise<void> {
  const socket = createSocket('udp4').unref();
  try {
    await once(socket.bind({ port, address: '127.0.0.1', exclusive: true }), 'listening');
  } catch (error) {
    socket.close();
    throw error;
  }
}
