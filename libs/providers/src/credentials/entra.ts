import type { ProviderConfig } from '@sluice/catalog';
import type { Signer } from './signer';

/** A Microsoft Entra token from Azure's default credentials. */
export async function entraSigner({ baseUrl }: ProviderConfig): Promise<Signer> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
  // The government and Chinese clouds have audiences of their own.
  const domain = /\.azure\.(us|cn)$/.exec(new URL(baseUrl).hostname)?.[1] ?? 'com';
  const token = getBearerTokenProvider(
    new DefaultAzureCredential(),
    `https://cognitiveservices.azure.${domain}/.default`,
  );
  return async () => ({ authorization: `Bearer ${await token()}` });
}
