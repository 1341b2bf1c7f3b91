import type { Secret } from '@sluice/core';
import type { Environment } from '../input/environment';
import { joinCertificates } from './certificates';
import { proxyFor } from './proxy';

/** What is needed to choose the proxy and the trusted CAs of an outbound connection. */
export interface NetworkContext {
  readonly environment: Environment;
  /** The PEM certificates in `SLUICE_CA_FILE`. */
  readonly sharedCa: string | undefined;
}

/** Returns the extra certificates to trust and the proxy to use for a URL. `ownCa` is trusted for this URL alone. */
export function networkFor(
  url: string,
  { environment, sharedCa }: NetworkContext,
  ownCa?: string,
): { ca: string | undefined; proxy: Secret | undefined } {
  return { ca: joinCertificates([sharedCa, ownCa], environment), proxy: proxyFor(new URL(url), environment) };
}
