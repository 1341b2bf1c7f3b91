import type { ProviderConfig } from '@sluice/catalog';
import type { Signer } from './signer';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

/** An OAuth token from `credentials_file` or `credentials_json`, or else from Google's default credentials. */
export async function googleSigner({ credentialsFile, credentialsJson, project }: ProviderConfig): Promise<Signer> {
  const { GoogleAuth } = await import('google-auth-library');
  const credentials = credentialsJson && (JSON.parse(credentialsJson.reveal()) as object);
  // Without a project id, the SDK would search the environment for one.
  const auth = new GoogleAuth({ scopes: SCOPE, keyFilename: credentialsFile, credentials, projectId: project });
  return async () => Object.fromEntries(await auth.getRequestHeaders());
}
