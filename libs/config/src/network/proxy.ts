import { BlockList, isIP } from 'node:net';
import { Secret } from '@sluice/core';
import { variable, type Environment } from '../input/environment';
import { ConfigError } from '../validation/problems';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/**
 * Returns the proxy for a URL, from `HTTPS_PROXY` or `HTTP_PROXY` and `NO_PROXY`. As in curl, each name may be in lower
 * case, and `NO_PROXY` may hold address ranges. Loopback is exempt from `HTTP_PROXY`, so that requests to the demo and
 * to local model servers are not proxied.
 */
export function proxyFor(url: URL, environment: Environment): Secret | undefined {
  const read = (name: string): string | undefined =>
    variable(environment, name.toLowerCase()) ?? variable(environment, name);
  const secure = url.protocol === 'https:';
  const name = secure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = read(name);
  if (value === undefined) return undefined;

  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = url.port || (secure ? '443' : '80');
  const exemptions = [
    ...(read('NO_PROXY')
      ?.toLowerCase()
      .split(/[\s,]+/) ?? []),
    ...(secure ? [] : LOOPBACK),
  ];
  if (exemptions.some((entry) => exempts(entry, host, port))) return undefined;

  const proxy = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(proxy) || !/^https?:/i.test(proxy)) {
    throw new ConfigError([`${name}: expected a URL that starts with http:// or https://`]);
  }
  return new Secret(proxy);
}

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, entryPort = port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (entryPort !== port) return false;
  const [address = '', bits] = name.split('/');
  if (isIP(address) !== 0) return isInRange(host, address, bits);
  const domain = name.replace(/^\*?\./, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function isInRange(host: string, address: string, bits: string | undefined): boolean {
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = bits === undefined ? width : Number.parseInt(bits, 10);
  if (isIP(host) !== isIP(address) || !(prefix >= 0 && prefix <= width)) return false;
  const range = new BlockList();
  range.addSubnet(address, prefix, family);
  return range.check(host, family);
}
