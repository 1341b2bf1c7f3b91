import { createHmac } from 'node:crypto';

const NONCE_LENGTH = 24;
const MAC_BYTES = 32;

/** Creates signatures and ids that can be verified later without being stored. Those of another key do not verify. */
export class Signer {
  constructor(private readonly key = '') {}

  /** Signs a text. `binding`, in hex, is carried in the signature for `bindingIn` to return. */
  sign(dialect: string, text: string, binding = ''): string {
    return Buffer.concat([this.mac(dialect, text + binding), Buffer.from(binding, 'hex')]).toString('base64');
  }

  /** Returns the binding of a valid signature, which may be empty, or undefined if the signature is not valid. */
  bindingIn(dialect: string, text: string, signature: string): string | undefined {
    const binding = Buffer.from(signature, 'base64').toString('hex', MAC_BYTES);
    return signature === this.sign(dialect, text, binding) ? binding : undefined;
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
