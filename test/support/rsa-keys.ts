import { createPrivateKey, createPublicKey, generateKeyPairSync } from 'node:crypto';

/**
 * Makes an RSA key pair that is safe to export as a JWK. The keys pass through PEM because Node 20 deadlocks if the
 * garbage collector frees a generated key's job while that key is being exported.
 */
export function rsaKeys() {
  const pem = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  return { publicKey: createPublicKey(pem.publicKey), privateKey: createPrivateKey(pem.privateKey) };
}
