import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './children';

/** Writes a new certificate for 127.0.0.1 that is its own CA, and its private key. */
export async function writeCertificate(): Promise<{ certFile: string; keyFile: string }> {
  const { generate } = await import('selfsigned');
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'Fake provider' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
    ],
  });
  const folder = scratchFolder();
  const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  writeFileSync(certFile, cert);
  writeFileSync(keyFile, key);
  return { certFile, keyFile };
}
