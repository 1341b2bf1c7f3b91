import { X509Certificate } from 'node:crypto';
import { ConfigError, readTextFile, variable, type Environment } from '@sluice/config';
import { LITELLM_FORMAT } from '@sluice/litellm';
import { Agent } from 'undici';

const CERT_VARIABLE = 'SLUICE_TLS_CERT_FILE';

/**
 * Returns the URL and the dispatcher for the gateway that `sluice` would start here. Its certificate rarely names the
 * loopback address, so over HTTPS the server must instead present exactly the certificate in the configured file.
 */
export function localGateway(
  flags: { readonly port?: string; readonly tls_cert_file?: string },
  environment: Environment,
): { url: string; dispatcher?: RequestInit['dispatcher'] } {
  const port = flags.port || (variable(environment, 'PORT') ?? '4000');
  const names = [CERT_VARIABLE, LITELLM_FORMAT.aliases?.[CERT_VARIABLE] ?? CERT_VARIABLE];
  const file = flags.tls_cert_file ?? names.map((name) => variable(environment, name)).find(Boolean);
  if (file === undefined) return { url: `http://127.0.0.1:${port}` };
  const ca = readTextFile(file);
  const expected = fingerprintOf(ca, file);
  const connect = {
    ca,
    allowPartialTrustChain: true,
    checkServerIdentity: (_host: string, { fingerprint256 }: { fingerprint256: string }): Error | undefined =>
      fingerprint256 === expected ? undefined : new Error(`its certificate is not the one in ${file}`),
  };
  return {
    url: `https://127.0.0.1:${port}`,
    dispatcher: new Agent({ connect }) as unknown as RequestInit['dispatcher'],
  };
}

function fingerprintOf(pem: string, file: string): string {
  try {
    return new X509Certificate(pem).fingerprint256;
  } catch {
    throw new ConfigError([`${file}: expected a TLS certificate in PEM form`]);
  }
}
