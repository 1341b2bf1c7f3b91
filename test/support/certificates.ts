import { chmodSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { scratch } from './gateway';

export type Certificate = Awaited<ReturnType<typeof selfSigned>>;

/** A certificate that is its own CA, for these names and addresses. The first is also its common name. */
export async function selfSigned(...hosts: string[]) {
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7 as const, ip: host } : { type: 2 as const, value: host },
  );
  const { cert, private: key } = await generate([{ name: 'commonName', value: hosts[0]! }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  const folder = scratch({ cert, key });
  const [certFile, keyFile] = [join(folder, 'cert'), join(folder, 'key')];
  // PostgreSQL refuses a key that others can read.
  chmodSync(keyFile, 0o600);
  return { cert, key, certFile, keyFile };
}
