import { createDecipheriv, hash } from 'node:crypto';
import { xsalsa20poly1305 } from '@noble/ciphers/salsa';

/** Releases after 1.82.6 can write AES-256-GCM, with this prefix. */
const GCM = 'v2:gcm:';
/** Earlier values are NaCl secret boxes, which start with a nonce and have a tag of 16 bytes. */
const NONCE_BYTES = 24;

/** Returns true for a text that has the form of an encrypted value, in either alphabet of base64. */
export function looksEncrypted(value: unknown): value is string {
  if (typeof value !== 'string') return false;
  const isBase64 = /^(?:[\w-]+|[A-Za-z\d+/]+)={0,2}$/.test(value) && value.length % 4 === 0;
  return value.startsWith(GCM) || (isBase64 && Buffer.byteLength(value, 'base64') >= NONCE_BYTES + 16);
}

/** Decrypts a value from LiteLLM's database. Returns `undefined` if it was encrypted under none of these keys. */
export function decrypt(value: string, ...saltKeys: readonly string[]): string | undefined {
  return saltKeys.map((key) => decryptWith(value, key)).find((text) => text !== undefined);
}

function decryptWith(value: string, saltKey: string): string | undefined {
  const key = hash('sha256', saltKey, 'buffer');
  const bytes = Buffer.from(value.replace(GCM, ''), 'base64');
  try {
    if (!value.startsWith(GCM))
      return Buffer.from(
        xsalsa20poly1305(key, bytes.subarray(0, NONCE_BYTES)).decrypt(bytes.subarray(NONCE_BYTES)),
      ).toString();
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12), { authTagLength: 16 });
    decipher.setAuthTag(bytes.subarray(-16));
    return Buffer.concat([decipher.update(bytes.subarray(12, -16)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
