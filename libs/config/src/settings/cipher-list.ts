import { createSecureContext } from 'node:tls';
import { IsString } from 'class-validator';
import type { Kind } from '../validation/kinds';

export const cipherList: Kind = {
  expected: "a cipher list in OpenSSL's format that matches at least one cipher, such as ECDHE+AESGCM",
  rules: [IsString()],
  fromText(ciphers) {
    try {
      createSecureContext({ ciphers });
      return ciphers;
    } catch {
      return NaN;
    }
  },
};
