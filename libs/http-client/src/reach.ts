import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

/**
 * The addresses to which a URL that the operator did not write may lead. `no-metadata` excludes the services from which
 * a cloud gives a machine its identity, and `public` also excludes loopback and private networks.
 */
export type Reach = 'no-metadata' | 'public';

const METADATA = [
  '169.254.0.0/16',
  'fe80::/10',
  'fd00:ec2::/32',
  'fd20:ce::/32',
  '100.100.100.200/32',
  '168.63.129.16/32',
];
const PRIVATE = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '172.16.0.0/12', '192.0.0.0/24', '192.168.0.0/16'],
  ...['198.18.0.0/15', '224.0.0.0/3', '::/96', '64:ff9b:1::/48', 'fc00::/7', 'fec0::/10', 'ff00::/8'],
];

const EXCLUDED: Readonly<Record<Reach, BlockList>> = {
  'no-metadata': listOf(METADATA),
  public: listOf([...METADATA, ...PRIVATE]),
};

/** A connection was not opened, because its address is out of reach. The message holds no address. */
export class OutOfReachError extends Error {
  readonly code = 'ADDRESS_NOT_ALLOWED';

  constructor(reach: Reach) {
    super(
      `the address is ${reach === 'public' ? 'in a private network' : "link-local, or a cloud's metadata service"}`,
    );
  }
}

/** True for an IP address that `reach` excludes. A host name is checked when it is resolved. */
export function isOutOfReach(host: string, reach: Reach): boolean {
  const family = isIP(host);
  return family !== 0 && EXCLUDED[reach].check(host, family === 4 ? 'ipv4' : 'ipv6');
}

/** Checks the very addresses that the socket then connects to, so that a name cannot change after its check. */
export function lookupWithin(reach: Reach): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, options, (error, found, family) => {
      const addresses = error ? [] : typeof found === 'string' ? [found] : found.map(({ address }) => address);
      const isRefused = addresses.some((address) => isOutOfReach(address, reach));
      callback(isRefused ? new OutOfReachError(reach) : error, found, family);
    });
}

/** A proxy resolves names itself, so this lookup is only as good as the gateway's own view of DNS. */
export function checkBeforeProxy(host: string, reach: Reach): Promise<void> {
  return new Promise((resolve, reject) =>
    lookupWithin(reach)(host, { all: true }, (error) => (error instanceof OutOfReachError ? reject(error) : resolve())),
  );
}

function listOf(subnets: readonly string[]): BlockList {
  const list = new BlockList();
  for (const [address = '', bits] of subnets.map((subnet) => subnet.split('/'))) {
    list.addSubnet(address, Number(bits), isIP(address) === 4 ? 'ipv4' : 'ipv6');
    // NAT64 gives each IPv4 address a second spelling.
    if (isIP(address) === 4) list.addSubnet(`64:ff9b::${address}`, 96 + Number(bits), 'ipv6');
  }
  return list;
}
