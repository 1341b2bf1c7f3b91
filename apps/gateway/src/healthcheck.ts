import { get } from 'node:http';
import type { RequestOptions } from 'node:https';

const TIMEOUT_MS = 3000;

/** The address to probe when the server listens on every address, or on `localhost`. Not every system has `::1`. */
const LOOPBACK: Readonly<Record<string, string>> = {
  '0.0.0.0': '127.0.0.1',
  '::': '127.0.0.1',
  localhost: '127.0.0.1',
};

/**
 * Probes the readiness of the local gateway, for container images that have no curl. This command runs every few
 * seconds within the gateway's memory limit, so it reads only flags and variables and loads no config.
 */
export async function healthcheck(flags: { readonly host?: string; readonly port?: string }): Promise<void> {
  const host = flags.host ?? (process.env.HOST?.trim() || '127.0.0.1');
  const port = flags.port ?? (process.env.PORT?.trim() || '4000');
  const target = { host: LOOPBACK[host] ?? host, port, path: '/health/ready', agent: false };
  const options = { ...target, signal: AbortSignal.timeout(TIMEOUT_MS) };
  let failure = await probe(get, options);
  // A TLS server resets a plain HTTP connection, so retry over HTTPS. The probe sends no secret, so it need not verify
  // the certificate.
  if (failure === 'ECONNRESET')
    failure = await probe((await import('node:https')).get, { ...options, rejectUnauthorized: false });
  if (failure === undefined) return console.log('ready');
  console.error(`error: the gateway at ${host}:${port} is not ready (${failure}).`);
  process.exitCode = 1;
}

/** Returns the reason why the gateway is not ready, or `undefined` if it is ready. */
function probe(request: typeof get, options: RequestOptions): Promise<string | undefined> {
  return new Promise<string | undefined>((resolve) => {
    request(options, (response) =>
      resolve(response.destroy().statusCode === 200 ? undefined : `status ${response.statusCode}`),
    ).on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(code === 'ABORT_ERR' ? `no response within ${TIMEOUT_MS / 1000}s` : (code ?? 'no response')),
    );
  }).catch(() => 'that is not a host and a port');
}
