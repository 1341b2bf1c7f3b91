import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the ports that the system hands out itself, which begin at 32768 on Linux and 49152 on macOS. */
const FIRST = 20_000;
const LAST = 29_999;
const ATTEMPTS = 100;

/**
 * A loopback port for a server that will start later, or stop and start again. One from `listen(0)` would not do:
 * once it is closed, the system may give it to any other listener or outgoing connection.
 */
export async function freePort(pick: () => number = () => randomInt(FIRST, LAST + 1)): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = pick();
    try {
      // In this order, since the check itself occupies the port for a moment.
      await claim(port);
      await requireFree(port);
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error(`Found no free port in ${ATTEMPTS} attempts.`);
}

/** Rejects with `EADDRINUSE` if something holds the port. */
export async function requireFree(port: number): Promise<void> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  await once(server.close(), 'close');
}

/** Holds the UDP port of that number until this process ends, which keeps other callers off it and leaves TCP free. */
async function claim(port: number): Promise<void> {
  const socket = createSocket('udp4').unref();
  try {
    await once(socket.bind({ port, address: '127.0.0.1', exclusive: true }), 'listening');
  } catch (error) {
    socket.close();
    throw error;
  }
}
