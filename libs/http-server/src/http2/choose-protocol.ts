import type { Server, Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';

/** The first bytes that an HTTP/2 client sends (RFC 9113, section 3.4). No HTTP/1.1 request starts with them. */
const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');

type Accept = (socket: Socket) => void;

/** Passes the TLS connections that negotiated HTTP/2 to `acceptHttp2`. `server` goes on serving the others. */
export function chooseByAlpn(server: Server, acceptHttp2: Accept): void {
  const acceptHttp1 = takeListeners(server, 'secureConnection');
  server.on('secureConnection', (socket: TLSSocket) =>
    socket.alpnProtocol === 'h2' ? acceptHttp2(socket) : acceptHttp1(socket),
  );
}

/**
 * Passes the plain connections that start with HTTP/2's preface to `acceptHttp2`. `server` goes on serving the others.
 * A connection that has shown neither protocol within the timeout is closed.
 */
export function chooseByPreface(server: Server, acceptHttp2: Accept, timeoutMs: () => number): void {
  const acceptHttp1 = takeListeners(server, 'connection');
  server.on('connection', (socket: Socket) => {
    const close = (): void => void socket.destroy();
    const timer = setTimeout(close, timeoutMs());
    let start = Buffer.alloc(0);
    const read = (piece: Buffer): void => {
      start = Buffer.concat([start, piece]);
      const length = Math.min(start.length, PREFACE.length);
      const matches = PREFACE.compare(start, 0, length, 0, length) === 0;
      if (matches && length < PREFACE.length) return;
      clearTimeout(timer);
      socket.off('data', read).off('end', close).pause().unshift(start);
      if (matches) return acceptHttp2(socket);
      acceptHttp1(socket);
      socket.off('error', close).resume();
    };
    socket.on('data', read).on('end', close).on('error', close);
    socket.once('close', () => clearTimeout(timer));
  });
}

/** Removes the listeners with which Node serves HTTP/1.1, and returns a function that calls them. */
function takeListeners(server: Server, event: string): Accept {
  const listeners = server.listeners(event) as Accept[];
  server.removeAllListeners(event);
  return (socket) => listeners.forEach((listener) => listener.call(server, socket));
}
