import { createHmac } from 'node:crypto';

const NONCE_LENGTH = 24;

/** Creates signatures and ids that can be verified later without being stored. Those of another key do not verify. */
export class Signer {
  constructor(private readonly key = '') {}

  sign(dialect: string, text: string): string {
    return this.mac(dialect, text).toString('base64');
  }

  id(prefix: string, digest: string): string {
    const nonce = digest.slice(0, NONCE_LENGTH);
    return `${prefix}_${nonce}${this.mac(prefix, nonce).toString('hex', 0, 12)}`;
  }

  issued(prefix: string, id: string): boolean {
    return id === this.id(prefix, id.slice(prefix.length + 1));
  }

  private mac(scope: string, text: string): Buffer {
    return createHmac('sha256', this.key).update(`${scope}\n${text}`).digest();
  }
}
