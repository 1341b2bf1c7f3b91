import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SecureVersion } from 'node:tls';
import { Secret } from '@sluice/core';
import { variable } from '../../input/environment';
import type { Parameters } from './parameters';
import { PostgresUrlError } from './split-url';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
const VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;

type Mode = (typeof MODES)[number];

/**
 * A connection's TLS settings. Files are named by path and read for each connection, so that renewed certificates are
 * used.
 */
export interface PostgresTls {
  readonly mode: Mode;
  /** True for `no-verify` and `accept_invalid_certs`, which turn off verification even if a CA's file is given. */
  readonly acceptsInvalid: boolean;
  /** True if the server's name is verified as well as its CA. */
  readonly isStrict: boolean;
  readonly isDirect: boolean;
  /** The CA's file. Absent if the system's trust store is used. */
  readonly rootCert: string | undefined;
  /** With `key`, the client's certificate, as in libpq. Without `key`, the server's CA, as in Prisma. */
  readonly cert: string | undefined;
  readonly key: string | undefined;
  /** The client's certificate and key, as PKCS #12. */
  readonly identity: string | undefined;
  readonly offersCertificate: boolean;
  readonly passphrase: Secret | undefined;
  readonly crl: string | undefined;
  readonly minVersion: SecureVersion | undefined;
  readonly maxVersion: SecureVersion | undefined;
}

export function readTls(parameters: Parameters): PostgresTls {
  const home = variable(parameters.environment, 'HOME');
  const file = (name: string, usualName: string): string | undefined => {
    const usual = home && join(home, '.postgresql', usualName);
    return parameters.text(name) ?? (usual && existsSync(usual) ? usual : undefined);
  };
  const usesSystem = parameters.text('sslrootcert') === 'system';
  const accept = parameters.choice('sslaccept', ['strict', 'accept_invalid_certs']);
  const given = givenMode(parameters);
  const namesCertificate = ['sslrootcert', 'sslcert', 'sslidentity'].some((name) => parameters.isInUrl(name));
  const usualMode = usesSystem ? 'verify-full' : namesCertificate || accept === 'strict' ? 'require' : 'prefer';
  const mode = given === 'no-verify' ? 'require' : (given ?? usualMode);
  const isDirect = parameters.choice('sslnegotiation', ['postgres', 'direct']) === 'direct';
  if (usesSystem && mode !== 'verify-full') throw new PostgresUrlError('sslrootcert=system needs sslmode=verify-full');
  if (isDirect && MODES.indexOf(mode) < MODES.indexOf('require'))
    throw new PostgresUrlError('sslnegotiation=direct needs sslmode=require, verify-ca or verify-full');
  const rootCert = usesSystem ? undefined : file('sslrootcert', 'root.crt');
  const cert = file('sslcert', 'postgresql.crt');
  if (parameters.isInUrl('sslkey') && cert === undefined) throw new PostgresUrlError('sslkey needs sslcert');
  return {
    mode,
    acceptsInvalid: !mode.startsWith('verify') && (given === 'no-verify' || accept === 'accept_invalid_certs'),
    isStrict: mode === 'verify-full' || (accept === 'strict' && mode !== 'verify-ca'),
    isDirect,
    rootCert,
    cert,
    key: cert && file('sslkey', 'postgresql.key'),
    identity: parameters.text('sslidentity'),
    offersCertificate: parameters.text('sslcertmode') !== 'disable',
    passphrase: secretOf(parameters.text('sslpassword')),
    crl: parameters.text('sslcrl') ?? (rootCert && file('sslcrl', 'root.crl')),
    minVersion: parameters.choice('ssl_min_protocol_version', VERSIONS),
    maxVersion: parameters.choice('ssl_max_protocol_version', VERSIONS),
  };
}

/**
 * Returns the requested mode. `ssl` and `requiressl` are older spellings, and either one in the URL overrides
 * `PGSSLMODE`.
 */
function givenMode(parameters: Parameters): Mode | 'no-verify' | undefined {
  const mode = parameters.choice('sslmode', [...MODES, 'no-verify']);
  const ssl = parameters.choice('ssl', ['true', '1', 'require', 'false', '0', 'no-verify']);
  const required = parameters.choice('requiressl', ['0', '1']) === '1' ? 'require' : undefined;
  if (parameters.isInUrl('sslmode')) return mode;
  if (ssl === undefined) return parameters.isInUrl('requiressl') ? (required ?? mode) : (mode ?? required);
  if (ssl === 'no-verify') return ssl;
  return ssl === 'false' || ssl === '0' ? 'disable' : 'require';
}

export function secretOf(text: string | undefined): Secret | undefined {
  return text === undefined ? undefined : new Secret(text);
}
