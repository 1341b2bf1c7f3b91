import { createDecipheriv, hash } from 'node:crypto';
import { SECRET_BOX_OVERHEAD, openSecretBox } from './secret-box';

/** Releases after 1.82.6 can write AES-256-GCM, with this prefix. */
const GCM = 'v2:gcm:';

/** Returns true for a text that has the form of an encrypted value, in either alphabet of base64. */
export function looksEncrypted(value: unknown): value is string {
  if (typeof value !== 'string') return false;
  const isBase64 = /^(?:[\w-]+|[A-Za-z\d+/]+)={0,2}$/.test(value) && value.length % 4 === 0;
  return value.startsWith(GCM) || (isBase64 && Buffer.byteLength(value, 'base64') >= SECRET_BOX_OVERHEAD);
}

/** Decrypts a value from LiteLLM's database. Returns `undefined` if it was not encrypted under this key. */
export function decrypt(value: string, saltKey: string): string | undefined {
  const key = hash('sha256', saltKey, 'buffer');
  if (!value.startsWith(GCM)) return openSecretBox(Buffer.from(value, 'base64'), key)?.toString();
  const bytes = Buffer.from(value.slice(GCM.length), 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12), { authTagLength: 16 });
    decipher.setAuthTag(bytes.subarray(-16));
    return Buffer.concat([decipher.update(bytes.subarray(12, -16)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
