import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { LRUCache } from 'lru-cache';

/** A secure context copies every root certificate, so all connections that trust the same CAs share one context. */
const contexts = new LRUCache<string, SecureContext>({ max: 32, memoMethod: (ca) => contextTrusting(ca) });

/** Returns the TLS options of an outbound connection that trusts the PEM certificates in `ca` as well as the system's. */
export function tlsTrusting(ca: string | undefined): { secureContext?: SecureContext } {
  return ca === undefined ? {} : { secureContext: contexts.memo(ca) };
}

/**
 * Creates a secure context that trusts `ca` as well as the system's CAs. This uses the undocumented `addCACert`, which
 * copies the default trust store and adds to it, because no public API can do that. Node's `ca` option replaces the
 * store, and Node 20 cannot list what the store holds under `--use-openssl-ca`.
 */
export function contextTrusting(ca: string | undefined, options: SecureContextOptions = {}): SecureContext {
  const secureContext = createSecureContext(options);
  if (ca !== undefined) (secureContext.context as { addCACert(pem: string): void }).addCACert(ca);
  return secureContext;
}
