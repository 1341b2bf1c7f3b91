import type { ProviderConfig } from '@sluice/catalog';
import { sigV4Signer } from '@sluice/http-client';
import type { Signer } from './signer';

/** Signs with SigV4, using the configured keys or else AWS's default chain. Assumes `role_arn` if it is set. */
export async function awsSigner(config: ProviderConfig): Promise<Signer> {
  const sign = await sigV4Signer('bedrock', config);
  return (url, body, method) => sign(url, body?.pieces ?? [], method);
}
