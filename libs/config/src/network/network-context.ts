import type { Environment } from '../input/environment';

/** What is needed to choose the proxy and the trusted CAs of an outbound connection. */
export interface NetworkContext {
  readonly environment: Environment;
  /** The PEM certificates in `SLUICE_CA_FILE`. */
  readonly sharedCa: string | undefined;
}
