import { Secret } from '@sluice/core';

export interface ValkeyConfig {
  readonly mode: 'single' | 'sentinel' | 'cluster';
  readonly nodes: readonly { readonly host: string; readonly port: number }[];
  readonly tls: boolean;
  readonly ca: string | undefined;
  readonly username: string | undefined;
  readonly password: Secret | undefined;
  readonly sentinelPassword: Secret | undefined;
  /** The name by which the sentinels know the primary. */
  readonly masterName: string | undefined;
  readonly database: number;
}

const URL_FORM =
  /^(?:redis|valkey)(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^:@/]*)(?::([^@/]*))?@)?([^@/?#]+)(?:\/([^?#]*))?(?:\?sentinel_password=([^&#]+))?$/;
const NODE = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;

export const VALKEY_URL_EXPECTED =
  'a URL such as redis://:PASSWORD@HOST:6379/0, redis+sentinel://HOST,HOST/NAME or redis+cluster://HOST,HOST, with rediss for TLS and any odd character in a password percent-encoded';

/**
 * Parses a Valkey URL, or returns `undefined` if it is invalid. The `URL` class cannot parse one with several hosts.
 */
export function readValkeyUrl(url: string, ca?: string): ValkeyConfig | undefined {
  const [whole, secure, mode = 'single', user, password, hosts = '', path = '', sentinelPassword] =
    URL_FORM.exec(url) ?? [];
  if (whole === undefined) return undefined;
  const nodes = hosts.split(',').map((node) => {
    const [, address, name, port = mode === 'sentinel' ? '26379' : '6379'] = NODE.exec(node) ?? [];
    return { host: address ?? name ?? '', port: Number(port) };
  });
  const segments = path.split('/').filter(Boolean);
  const masterName = mode === 'sentinel' ? segments.shift() : undefined;
  const [database = '0', ...extra] = segments;
  const isValid =
    nodes.every(({ host, port }) => host !== '' && port > 0 && port < 65_536) &&
    (mode !== 'single' || nodes.length === 1) &&
    (mode === 'sentinel' ? masterName !== undefined : sentinelPassword === undefined) &&
    (mode === 'cluster' ? database === '0' : /^\d{1,4}$/.test(database)) &&
    extra.length === 0;
  if (!isValid) return undefined;
  const secret = (text: string | undefined): Secret | undefined =>
    text ? new Secret(decodeURIComponent(text)) : undefined;
  try {
    return {
      mode: mode as ValkeyConfig['mode'],
      nodes,
      tls: secure === 's',
      ca,
      // A single word before the `@` is a password, as it is for `redis-cli`.
      username: user && password !== undefined ? decodeURIComponent(user) : undefined,
      password: secret(password ?? user),
      sentinelPassword: secret(sentinelPassword),
      masterName,
      database: Number(database),
    };
  } catch {
    return undefined;
  }
}
