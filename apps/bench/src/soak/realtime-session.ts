import type { IncomingHttpHeaders } from 'node:http';
import { WebSocket } from 'ws';
import { HUNG, type Call, type HttpResult } from './call';

/**
 * Opens a realtime session, asks for one response, and drops the connection at the event `lastEvent`. The result has
 * that event as its text, and the status 200 if the upgrade succeeded.
 */
export function realtimeSession({ origin, path, key, body }: Call, lastEvent: string): Promise<HttpResult> {
  const startedAt = performance.now();
  const socket = new WebSocket(origin.replace('http', 'ws') + path, { headers: { authorization: `Bearer ${key}` } });
  return new Promise((resolve) => {
    let headers: IncomingHttpHeaders | undefined;
    const end = (text: string, failure?: string): void => {
      clearTimeout(timer);
      resolve({ status: headers ? 200 : 0, headers: headers ?? {}, text, failure, ms: performance.now() - startedAt });
      socket.terminate();
    };
    const timer = setTimeout(() => end('', HUNG), 120_000);
    socket.on('upgrade', (response) => (headers = response.headers));
    socket.on('error', ({ message }) => end('', message)).on('close', () => end('', 'closed'));
    socket.on('message', (data: Buffer) => {
      const { type } = JSON.parse(data.toString()) as { type: string };
      if (type === lastEvent || type === 'error') end(data.toString());
      if (type !== 'session.created') return;
      socket.send(String(body));
      socket.send('{"type":"response.create"}');
    });
  });
}
