import type { Server } from 'node:https';
import type { Socket } from 'node:net';
import { Logger } from '@nestjs/common';
import { changesOf, peekAt, readTlsFiles, type ConfigStore, type TlsConfig } from '@sluice/config';

/**
 * Gives new connections the renewed certificate when its files change. The files are watched separately from the config,
 * so that a mistake in the config cannot hold up a renewal.
 */
export function followRenewals(server: Server, config: ConfigStore): void {
  const logger = new Logger('gateway');
  let served = config.current.tls as TlsConfig;
  const serve = (tls: TlsConfig): void => {
    if (tls.cert === served.cert) return;
    server.setSecureContext({ cert: tls.cert, key: tls.key.reveal() });
    served = tls;
    logger.log(`The TLS certificate was reloaded from ${tls.certFile}.`);
  };
  const files = (): [string, string] => {
    const { certFile, keyFile } = config.current.tls as TlsConfig;
    return [certFile, keyFile];
  };
  const contents = async (): Promise<string> => (await Promise.all(files().map(peekAt))).join();
  const subscription = changesOf(contents, undefined).subscribe(() => {
    try {
      serve(readTlsFiles(...files()));
    } catch (error) {
      logger.error(
        `The TLS certificate was not reloaded, and the old one is still in use: ${(error as Error).message}`,
      );
    }
  });
  subscription.add(config.snapshots.subscribe(({ tls }) => serve(tls as TlsConfig)));
  server.once('close', () => subscription.unsubscribe());
}

/** Node's `closeAllConnections` misses connections that have not finished their handshake, and they would delay the exit. */
export function closeHandshakesToo(server: Server): void {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const closeEstablished = server.closeAllConnections.bind(server);
  server.closeAllConnections = (): void => {
    closeEstablished();
    for (const socket of sockets) socket.destroy();
  };
}
