import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';

/** A TCP proxy to a port on loopback, which can break a connection at the moment when its client next writes. */
export async function faultyLink(target: number) {
  let onWrite: { isDelivered: boolean; cut: (write: { deliver(): Promise<unknown> }) => void } | undefined;
  const server = createServer((client) => {
    const upstream = connect(target, '127.0.0.1');
    let isCut = false;
    upstream.on('data', (data) => isCut || client.write(data));
    client.on('error', () => undefined).on('close', () => isCut || upstream.destroy());
    client.on('data', (data) => {
      if (onWrite === undefined) return void upstream.write(data);
      const { isDelivered, cut } = onWrite;
      [onWrite, isCut] = [undefined, true];
      const deliver = () => (upstream.write(data), once(upstream, 'data'));
      void (isDelivered ? deliver() : Promise.resolve()).then(() => client.destroy());
      upstream.unref();
      cut({ deliver });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => void server.close(),
    /** The server answers the write first if `isDelivered`. Otherwise the result can deliver it later. */
    cutAtNextWrite: (isDelivered: boolean) =>
      new Promise<{ deliver(): Promise<unknown> }>((cut) => (onWrite = { isDelivered, cut })),
  };
}
