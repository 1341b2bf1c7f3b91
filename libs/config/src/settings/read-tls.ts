import { X509Certificate, createPrivateKey } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { Secret } from '@sluice/core';
import { readTextFile } from '../input/text-file';
import { ConfigError } from '../validation/problems';
import type { Settings } from './settings';

/** The certificate that the gateway serves HTTPS with, in PEM form. */
export interface TlsConfig {
  readonly certFile: string;
  readonly keyFile: string;
  /** The server's certificate, followed by any intermediate ones. */
  readonly cert: string;
  readonly key: Secret;
  readonly expiresAt: number;
  /** Absent for Node's default ciphers. */
  readonly ciphers?: string;
}

export function readTls({ tlsCertFile, tlsKeyFile, tlsCiphers }: Settings, problems: string[]): TlsConfig | undefined {
  if (tlsCertFile !== undefined && tlsKeyFile !== undefined) {
    try {
      return { ...readTlsFiles(tlsCertFile, tlsKeyFile), ciphers: tlsCiphers };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
    }
  } else if (tlsCertFile !== undefined)
    problems.push(`SLUICE_TLS_KEY_FILE: missing; HTTPS needs the private key of the certificate ${tlsCertFile}`);
  else if (tlsKeyFile !== undefined)
    problems.push(`SLUICE_TLS_CERT_FILE: missing; HTTPS needs the certificate of the private key ${tlsKeyFile}`);
  return undefined;
}

/** Reads a certificate and its private key. Throws a `ConfigError` if either is invalid, or if they do not match. */
export function readTlsFiles(certFile: string, keyFile: string): TlsConfig {
  const [cert, key] = [readTextFile(certFile, 'Convert it to PEM.'), readTextFile(keyFile, 'Convert it to PEM.')];
  if (!cert.includes('CERTIFICATE') && key.includes('CERTIFICATE'))
    throw new ConfigError([`${certFile}: expected a TLS certificate, which is in ${keyFile}. Swap the two settings.`]);
  const certificate = readOrThrow(
    () => new X509Certificate(cert),
    `${certFile}: expected a TLS certificate in PEM form`,
  );
  const privateKey = readOrThrow(
    () => createPrivateKey({ key, passphrase: '' }),
    `${keyFile}: expected a TLS private key in PEM form, with no passphrase`,
  );
  if (!certificate.checkPrivateKey(privateKey))
    throw new ConfigError([`${keyFile}: is not the private key of the first certificate in ${certFile}`]);
  readOrThrow(() => createSecureContext({ cert, key }), `${certFile}: cannot be used for TLS`);
  return { certFile, keyFile, cert, key: new Secret(key), expiresAt: Date.parse(certificate.validTo) };
}

function readOrThrow<T>(read: () => T, problem: string): T {
  try {
    return read();
  } catch (error) {
    throw new ConfigError([`${problem} (${(error as NodeJS.ErrnoException).code})`]);
  }
}
