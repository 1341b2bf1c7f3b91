import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { ValkeyConfig } from '@sluice/config';
import { tlsTrusting } from '@sluice/http-client';

/**
 * The TLS options for one server. Clusters and Sentinels often announce their servers by IP address, while the
 * certificate has only the name that clients were given. So a name in the URL is accepted too, and is sent as SNI.
 */
export function valkeyTls({ nodes, ca }: ValkeyConfig, host: string): ConnectionOptions {
  const names = nodes.map((node) => node.host).filter((name) => isIP(name) === 0);
  return {
    ...tlsTrusting(ca),
    servername: isIP(host) === 0 ? host : names[0],
    checkServerIdentity: (_name, certificate) =>
      names.some((name) => checkServerIdentity(name, certificate) === undefined)
        ? undefined
        : checkServerIdentity(host, certificate),
  };
}
