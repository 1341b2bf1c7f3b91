import type { ProviderConfig } from '@sluice/catalog';
import type { Signer } from './signer';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

/** An OAuth token from `credentials_file`, or else from Google's default credentials. */
export async function googleSigner({ credentialsFile, project }: ProviderConfig): Promise<Signer> {
  const { GoogleAuth } = await import('google-auth-library');
  // Without a project id, the SDK would search the environment for one.
  const auth = new GoogleAuth({ scopes: SCOPE, keyFilename: credentialsFile, projectId: project });
  return async () => Object.fromEntries(await auth.getRequestHeaders());
}
