import type { AddressInfo } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ConfigError, ConfigStore } from '@sluice/config';

/** The listen backlog, which Linux caps at `somaxconn`. Node's default of 511 would drop connections in a burst. */
const BACKLOG = 8192;

const ADDRESSES = new Map([
  // For `localhost`, Fastify starts a second server on IPv6, which would have none of the main server's settings.
  ['localhost', '127.0.0.1'],
  // With no address, Node listens on IPv6 and IPv4 together, or on IPv4 alone if the system has no IPv6.
  ['::', ''],
]);

/** Listens on the configured host, and on `givenPort` or else the configured port. Returns the gateway's URL. */
export async function listen(app: NestFastifyApplication, givenPort?: number): Promise<string> {
  const { settings, tls } = app.get(ConfigStore).current;
  const { host } = settings;
  const port = givenPort ?? settings.port;
  const address = ADDRESSES.get(host) ?? host;
  try {
    await app.getHttpAdapter().getInstance().listen({ host: address, port, backlog: BACKLOG });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    const why = code === 'EADDRINUSE' ? 'the port is in use' : code;
    throw new ConfigError([
      `cannot listen on ${host}:${port} (${why}). Choose another with --host and --port, or HOST and PORT.`,
    ]);
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  const shown = address || bound.address;
  return `${tls === undefined ? 'http' : 'https'}://${shown.includes(':') ? `[${shown}]` : shown}:${bound.port}`;
}
