import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { LRUCache } from 'lru-cache';

/** A context copies every root certificate, so connections and providers that trust the same ones share it. */
const contexts = new LRUCache<string, SecureContext>({ max: 32, memoMethod: (ca) => contextTrusting(ca) });

/** The TLS options of an outbound connection that trusts the PEM certificates in `ca` as well as the system's. */
export function tlsTrusting(ca: string | undefined): { secureContext?: SecureContext } {
  return ca === undefined ? {} : { secureContext: contexts.memo(ca) };
}

/**
 * Node's `ca` option replaces the default trust store, and no documented call lists what that store holds under
 * `--use-openssl-ca`. The native context's `addCACert`, which Node does not document, copies the store and adds to it.
 */
export function contextTrusting(ca: string | undefined, options: SecureContextOptions = {}): SecureContext {
  const secureContext = createSecureContext(options);
  if (ca !== undefined) (secureContext.context as { addCACert(pem: string): void }).addCACert(ca);
  return secureContext;
}
