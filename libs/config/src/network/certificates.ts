import { X509Certificate } from 'node:crypto';
import { variable, type Environment } from '../input/environment';
import { readTextFile } from '../input/text-file';

export function readCertificates(file: string | undefined, report: (problem: string) => void): string | undefined {
  if (file === undefined) return undefined;
  let pem: string;
  try {
    pem = readTextFile(file);
  } catch (error) {
    report((error as Error).message);
    return undefined;
  }
  try {
    new X509Certificate(pem);
  } catch {
    report(`${file}: expected certificates in PEM form`);
    return undefined;
  }
  return pem;
}

/**
 * Returns the certificates to trust besides Node's default store. Node reads `SSL_CERT_FILE` only under
 * `--use-openssl-ca`, and Node 20 drops `NODE_EXTRA_CA_CERTS` from a store that is added to, so both files are read here.
 */
export function joinCertificates(named: readonly (string | undefined)[], environment: Environment): string | undefined {
  const read = (name: string): string | undefined => readCertificates(variable(environment, name), () => undefined);
  const added = [...named, read('SSL_CERT_FILE')].filter(Boolean);
  return added.length === 0 ? undefined : [...new Set([...added, read('NODE_EXTRA_CA_CERTS') ?? ''])].join('\n');
}
