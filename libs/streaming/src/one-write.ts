import type { ServerResponse } from 'node:http';

/** Node does not document these, and they are the same from 20 to 24. */
interface Internals {
  _header: string | null;
  _headerSent: boolean;
  readonly _keepAliveTimeout: number;
}

/** What Node refuses in a header's value. */
const UNFIT = /[^\t\x20-\x7e\x80-\xff]/;

let dateUntil = 0;
let date = '';

/**
 * Sends a 200 as the bytes that Node would, but in one plain write and without looking at each header's name, which
 * must not come from a client. It gives `false`, and sends nothing, for any answer that is out of the ordinary.
 */
export function endInOneWrite(response: ServerResponse, headers: readonly string[], body: string): boolean {
  const { socket, req } = response;
  if (!socket?.writable || !response.shouldKeepAlive || req.method !== 'POST') return false;
  if (response.getHeaderNames().length > 0) return false;
  let head = 'HTTP/1.1 200 OK\r\n';
  let values = '';
  for (let i = 0; i < headers.length; i += 2) {
    if (headers[i] === 'connection') return false;
    head += `${headers[i]}: ${headers[i + 1]}\r\n`;
    values += headers[i + 1];
  }
  if (UNFIT.test(values)) return false;
  const internals = response as ServerResponse & Internals;
  const seconds = Math.floor(internals._keepAliveTimeout / 1000);
  head += `Date: ${httpDate()}\r\nConnection: keep-alive\r\nKeep-Alive: timeout=${seconds}\r\n\r\n`;
  internals._header = head;
  internals._headerSent = true;
  socket.write(head + body, 'latin1');
  response.end();
  return true;
}

function httpDate(): string {
  const now = Date.now();
  if (now >= dateUntil || now < dateUntil - 1000) {
    dateUntil = now - (now % 1000) + 1000;
    date = new Date(now).toUTCString();
  }
  return date;
}
