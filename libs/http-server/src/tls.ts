import type { Server } from 'node:https';
import type { SecureContextOptions } from 'node:tls';
import { Logger } from '@nestjs/common';
import { changesOf, peekAt, readTlsFiles, type ConfigStore, type TlsConfig } from '@sluice/config';

/**
 * Gives new connections the renewed certificate when its files change. The files are watched separately from the config,
 * so that a mistake in the config cannot hold up a renewal.
 */
export function followRenewals(server: Server, config: ConfigStore): void {
  const logger = new Logger('gateway');
  let served = config.current.tls as TlsConfig;
  const refuse = (reason: string): void =>
    logger.error(`The TLS certificate was not reloaded, and the old one is still in use: ${reason}`);
  if (served.expiresAt < Date.now()) logger.warn(`The TLS certificate is not valid: ${expiryOf(served)}`);
  const serve = (tls: TlsConfig): void => {
    if (tls.cert === served.cert && tls.ciphers === served.ciphers) return;
    if (tls.expiresAt < Math.min(Date.now(), served.expiresAt)) return refuse(expiryOf(tls));
    server.setSecureContext(secureContextOf(tls));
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
      serve({ ...readTlsFiles(...files()), ciphers: served.ciphers });
    } catch (error) {
      refuse((error as Error).message);
    }
  });
  subscription.add(config.snapshots.subscribe(({ tls }) => serve(tls as TlsConfig)));
  server.once('close', () => subscription.unsubscribe());
}

function expiryOf({ certFile, expiresAt }: TlsConfig): string {
  return `${certFile} expired at ${new Date(expiresAt).toISOString()}.`;
}

export function secureContextOf({ cert, key, ciphers }: TlsConfig): SecureContextOptions {
  return { cert, key: key.reveal(), ciphers };
}
