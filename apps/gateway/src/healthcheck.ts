import { get } from 'node:http';
import type { RequestOptions } from 'node:https';

const TIMEOUT_MS = 3000;

/** A server that listens on every address is asked on loopback. */
const ANY: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1', localhost: '127.0.0.1' };

/**
 * Asks the gateway beside it whether it is ready, for an image that has no curl. It runs every few
 * seconds inside the gateway's own memory limit, so it loads no config, and reads only flags and variables.
 */
export async function healthcheck(flags: { readonly host?: string; readonly port?: string }): Promise<void> {
  const host = flags.host ?? (process.env.HOST?.trim() || '127.0.0.1');
  const port = flags.port ?? (process.env.PORT?.trim() || '4000');
  const target = { host: ANY[host] ?? host, port, path: '/health/ready', agent: false };
  const options = { ...target, signal: AbortSignal.timeout(TIMEOUT_MS) };
  let fault = await probe(get, options);
  // A server that speaks TLS closes the connection. The probe sends no secret, so it need not check the certificate.
  if (fault === 'ECONNRESET')
    fault = await probe((await import('node:https')).get, { ...options, rejectUnauthorized: false });
  if (fault === undefined) return console.log('ready');
  console.error(`error: the gateway at ${host}:${port} is not ready (${fault}).`);
  process.exitCode = 1;
}

/** Gives the reason why the gateway is not ready, or `undefined` if it is. */
function probe(request: typeof get, options: RequestOptions): Promise<string | undefined> {
  return new Promise<string | undefined>((resolve) => {
    request(options, (response) =>
      resolve(response.destroy().statusCode === 200 ? undefined : `status ${response.statusCode}`),
    ).on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(code === 'ABORT_ERR' ? `no answer within ${TIMEOUT_MS / 1000}s` : (code ?? 'no answer')),
    );
  }).catch(() => 'that is not a host and a port');
}
