import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

/**
 * Returns a stream for an HTTP/2 session to use in place of a TLS socket. Given the socket itself, a session ignores a
 * failed write and stops reading, so it never learns that the client has reset the connection, and its calls run on.
 */
export function relayOf(socket: Socket): Duplex {
  const relay = new Duplex({
    allowHalfOpen: false,
    read: (): void => void socket.resume(),
    // A failed write closes the socket, and with it the relay.
    writev: (pieces, done): void =>
      void socket.write(Buffer.concat(pieces.map(({ chunk }) => chunk as Buffer)), () => done()),
    final: (done): void => void socket.end(() => done()),
    destroy(error, done): void {
      socket.destroy();
      done(error);
    },
  });
  socket.on('data', (piece: Buffer) => relay.push(piece) || socket.pause());
  socket.on('error', () => undefined).on('close', () => relay.destroy());
  return relay;
}
