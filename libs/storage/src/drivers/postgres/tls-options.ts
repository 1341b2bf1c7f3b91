import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, type SecureContext } from 'node:tls';
import type { PostgresTls } from '@sluice/config';
import { contextTrusting } from '@sluice/http-client';
import { DriverError } from '../driver';

/** Reads the files that the URL names. `ca` is added to the system's trust, which applies if no file names a CA. */
export function tlsOptions(tls: PostgresTls, host: string, ca: string | undefined): ConnectionOptions {
  const [root, cert, key] = [read('sslrootcert', tls.rootCert), read('sslcert', tls.cert), read('sslkey', tls.key)];
  const [pfx, crl] = [read('sslidentity', tls.identity), read('sslcrl', tls.crl)];
  const isClientCert = key !== undefined || cert?.includes('PRIVATE KEY') === true;
  const roots = [root, isClientCert ? undefined : cert].filter((pem) => pem !== undefined);
  const verifies = tls.isStrict || tls.mode === 'verify-ca' || (roots.length > 0 && !tls.acceptsInvalid);
  if (crl !== undefined && !verifies) throw new DriverError('setup', 'sslcrl needs sslrootcert or sslmode=verify-full');
  // Anyone can get a certificate from a public CA, so with the system's trust only the name proves anything.
  const checksName = tls.isStrict || roots.length === 0;
  const { minVersion, maxVersion } = tls;
  const identity = { ...(isClientCert && { cert, key: key ?? cert }), pfx, passphrase: tls.passphrase?.reveal() };
  let secureContext: SecureContext;
  try {
    // Parse each file first, because Node treats a file that holds no certificate as an empty list of CAs.
    for (const pem of roots) new X509Certificate(pem);
    const options = { ...(tls.offersCertificate && identity), crl, minVersion, maxVersion };
    secureContext =
      roots.length > 0 ? contextTrusting(undefined, { ...options, ca: roots }) : contextTrusting(ca, options);
  } catch (error) {
    const names = 'sslrootcert, sslcert, sslkey, sslidentity, sslpassword and sslcrl';
    throw new DriverError('setup', `a certificate or key cannot be used (${(error as Error).message}). Check ${names}`);
  }
  return {
    secureContext,
    rejectUnauthorized: verifies,
    servername: isIP(host) === 0 ? host : undefined,
    // Unlike Node, libpq also accepts an IP address as the common name.
    checkServerIdentity: (_name, peer) =>
      !checksName || (isIP(host) !== 0 && !peer.subjectaltname?.includes('IP Address') && peer.subject?.CN === host)
        ? undefined
        : checkServerIdentity(host, peer),
  };
}

function read(parameter: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new DriverError('setup', `${parameter}: ${path} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
