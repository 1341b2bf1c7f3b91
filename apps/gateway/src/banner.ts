import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import type { LoadedConfiguration } from '@sluice/catalog';
import type { TlsConfig, Workers } from '@sluice/config';

export interface BannerFacts {
  readonly version: string;
  readonly url: string;
  readonly loaded: LoadedConfiguration;
  /** The file that holds the master key, if the key was generated. */
  readonly keyFile: string | undefined;
}

const MAX_LISTED = 8;

/**
 * Returns the startup message, with a command for a first request. The message says where the master key is, but never
 * shows it.
 */
export function banner({ version, url, loaded, keyFile }: BannerFacts): string {
  const names = loaded.catalog.models.map(({ name }) => name);
  const models =
    loaded.demo && loaded.catalog.providers.length === 1
      ? 'No provider is configured, so a fake provider serves the models demo and demo-embed.'
      : `Models: ${listed(names) || 'none'}`;
  const key =
    keyFile === undefined
      ? 'To use the line below, export your master key as SLUICE_MASTER_KEY in that shell.'
      : `SLUICE_MASTER_KEY is not set, so a generated master key is kept in ${keyFile}.`;
  const token = keyFile === undefined ? '$SLUICE_MASTER_KEY' : `$(cat ${quote(resolve(keyFile))})`;
  const local = url.replace(/\/\/(?:0\.0\.0\.0|\[::\]):/, '//127.0.0.1:');
  const { tls } = loaded.config;
  const { base, command } = tls ? overHttps(local, tls) : { base: local, command: 'curl' };
  const servers = [...loaded.catalog.mcpServers.keys()];
  const tools = servers.length === 0 ? '' : `MCP servers at ${base}/mcp: ${listed(servers)}\n`;
  const model = names.find((name) => !name.includes('*') && !/embed/i.test(name));
  const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] });
  const curl =
    model === undefined
      ? `${command} ${quote(`${base}/v1/models`)} -H "Authorization: Bearer ${token}"`
      : `${command} ${quote(`${base}/v1/chat/completions`)} -H "Authorization: Bearer ${token}" -d ${quote(body)}`;
  return `\nSluice ${version} is listening on ${url}${describeWorkers(loaded.config.workers)}\n${models}\n${tools}The console is at ${base}/console\n${key}\n\n  ${curl}\n\n`;
}

function listed(names: readonly string[]): string {
  const rest = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function describeWorkers({ count }: Workers): string {
  return count === 1 ? '' : ` with ${count} workers`;
}

/**
 * Returns the URL and the curl command for HTTPS. The URL needs a name from the certificate, and curl must be told to
 * trust a self-signed one.
 */
function overHttps(local: string, { cert, certFile }: TlsConfig): { base: string; command: string } {
  const certificate = new X509Certificate(cert);
  const url = new URL(local);
  const address = url.hostname.replace(/[[\]]/g, '');
  const command = ['curl', ...(certificate.checkIssued(certificate) ? ['--cacert', quote(resolve(certFile))] : [])];
  const isNamed = isIP(address) ? certificate.checkIP(address) : certificate.checkHost(address);
  const name = /DNS:([\w*.-]+)/.exec(certificate.subjectAltName ?? '')?.[1]?.replace('*', 'sluice');
  if (isNamed === undefined && name !== undefined) {
    command.push('--connect-to', quote(`::${url.hostname}:`));
    url.hostname = name;
  }
  return { base: url.origin, command: command.join(' ') };
}

function quote(word: string): string {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
