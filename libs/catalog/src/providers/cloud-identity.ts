import type { ProviderConfig } from '../snapshot';

const CLOUDS = ['azure', 'azure_ai', 'bedrock', 'vertex'];
const KEY_HEADERS = ['authorization', 'api-key', 'x-api-key', 'x-goog-api-key'];

/** True if the provider's requests are authenticated through its cloud's SDK, because it has no API key. */
export function signsWithCloudSdk({ type, apiKey, headers }: ProviderConfig): boolean {
  return CLOUDS.includes(type) && apiKey === undefined && !KEY_HEADERS.some((name) => headers.has(name));
}

/** True if that SDK is given no credentials, and so finds the gateway's own. */
export function usesCloudIdentity(provider: ProviderConfig): boolean {
  const { aws, credentialsFile, credentialsJson } = provider;
  return signsWithCloudSdk(provider) && (aws.accessKeyId ?? credentialsFile ?? credentialsJson) === undefined;
}
