import { request, type ClientRequest, type IncomingMessage } from 'node:http';
import { connect as connectTcp, isIP, type LookupFunction, type OnReadOpts, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Secret } from '@sluice/core';
import { basicAuthorization } from './basic-authorization';
import { codedError } from './coded-error';
import { OutOfReachError, checkBeforeProxy, isOutOfReach, lookupWithin, type Reach } from './reach';
import { tlsTrusting } from './trusted-cas';

/** How to reach a server. The configuration of each provider, issuer and webhook has these fields. */
export interface NetworkOptions {
  /** The URL of an HTTP or HTTPS proxy, which is asked for a tunnel with `CONNECT`. */
  readonly proxy?: Secret;
  /** PEM certificates to trust besides the system's, for both the server and the proxy. */
  readonly ca?: string;
  /** Limits the server's address. Absent for a URL that the operator wrote. */
  readonly reach?: Reach;
}

/** Opens a connection to an origin. `onread` is Node's socket option, and is ignored for a tunnel through a proxy. */
export type Connector = (origin: URL, onread?: OnReadOpts) => Promise<Socket>;

/** The proxy responded to `CONNECT` with a status other than 200. The message holds no address. */
export class ProxyRefusedError extends Error {
  readonly code = 'PROXY_REFUSED';

  constructor(status: number | undefined) {
    super(`the proxy answered ${status}`);
  }
}

const TCP_KEEP_ALIVE_MS = 60_000;
const HTTP1 = ['http/1.1'];

/**
 * Creates the function that opens outbound connections. `timeoutMs` applies to each step: connecting, waiting for the
 * proxy's response, and the TLS handshake inside a tunnel.
 */
export function createConnector(
  { proxy, ca, reach }: NetworkOptions,
  timeoutMs: number,
  offersHttp2 = false,
): Connector {
  const trust = tlsTrusting(ca);
  const protocols = offersHttp2 ? [...HTTP1, 'h2'] : HTTP1;
  /** The latest TLS session of each host. Resuming it shortens the next handshake. */
  const sessions = new Map<string, Buffer>();

  async function open(
    url: URL,
    options: { ALPNProtocols: string[]; onread?: OnReadOpts; socket?: Socket; lookup?: LookupFunction },
  ): Promise<Socket> {
    const isTls = url.protocol === 'https:';
    const host = hostOf(url);
    if (reach !== undefined && options.lookup !== undefined && isOutOfReach(host, reach))
      throw new OutOfReachError(reach);
    const common = { ...options, host, port: portOf(url), highWaterMark: (isTls ? 16 : 64) * 1024 };
    const servername = isIP(host) === 0 ? host : undefined;
    const socket: Socket = isTls
      ? connectTls({ ...common, ...trust, servername, session: sessions.get(url.host) })
      : connectTcp(common);
    socket.on('session', (session: Buffer) => sessions.set(url.host, session));
    await waitFor(
      socket.setNoDelay().setKeepAlive(true, TCP_KEEP_ALIVE_MS),
      isTls ? 'secureConnect' : 'connect',
      timeoutMs,
    );
    return socket;
  }

  const lookup = reach && lookupWithin(reach);
  if (proxy === undefined) return (origin, onread) => open(origin, { ALPNProtocols: protocols, onread, lookup });
  const proxyUrl = new URL(proxy.reveal());
  return async (origin) => {
    if (reach !== undefined) await checkBeforeProxy(hostOf(origin), reach);
    const socket = await open(proxyUrl, { ALPNProtocols: HTTP1 });
    await requestTunnel(socket, proxyUrl, origin, timeoutMs);
    return origin.protocol === 'https:' ? open(origin, { ALPNProtocols: protocols, socket }) : socket;
  };
}

/** Asks the proxy at the other end of `socket` to relay the connection to `origin`. */
async function requestTunnel(socket: Socket, proxy: URL, origin: URL, timeoutMs: number): Promise<void> {
  const authorization = proxy.password && basicAuthorization(proxy);
  const connect = request({
    method: 'CONNECT',
    path: `${origin.hostname}:${portOf(origin)}`,
    headers: {
      host: origin.host,
      'proxy-connection': 'keep-alive',
      ...(authorization && { 'proxy-authorization': authorization }),
    },
    createConnection: () => socket,
  }).end();
  const [{ statusCode }, , firstBytes] = await waitFor<[IncomingMessage, Socket, Buffer]>(
    connect,
    'connect',
    timeoutMs,
  );
  if (statusCode === 200) return socket.unshift(firstBytes);
  socket.destroy();
  throw new ProxyRefusedError(statusCode);
}

/**
 * Resolves with the arguments of `event`. After an error or the timeout, it destroys `source` and rejects.
 * The error listener stays, so that an error cannot crash the process before the socket's next owner listens.
 */
function waitFor<Args extends unknown[]>(
  source: Socket | ClientRequest,
  event: string,
  timeoutMs: number,
): Promise<Args> {
  return new Promise((resolve, reject) => {
    let isReady = false;
    const fail = (error: Error): void => {
      if (isReady) return;
      clearTimeout(timer);
      source.destroy();
      reject(error);
    };
    // The extra tick lets a connection that is already established win, if this process was stalled.
    const timer = setTimeout(() => setImmediate(fail, codedError('CONNECT_TIMEOUT')), timeoutMs);
    source.on('error', fail);
    source.once(event, (...args: unknown[]) => {
      isReady = true;
      clearTimeout(timer);
      resolve(args as Args);
    });
  });
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}
