import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { OutboundRequest } from '../connection-pool';
import { codedError } from '../coded-error';

const PATH = /^\/[!-\xff]*$/;
const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t -~\x80-\xff]*$/;

/** Up to this size, copying a body behind its head is cheaper than two separate writes. */
const JOINED_SIZE = 8192;

/** Serialises HTTP/1.1 requests for one origin. */
export class RequestWriter {
  /** The last request's headers. Nearly every request to a provider passes the same array, so its lines are cached. */
  private headers: readonly string[] | undefined = undefined;
  private lines = '';
  private length: number | undefined = undefined;

  constructor(private readonly host: string) {}

  /**
   * Writes a request, and returns a promise only if its body is streamed.
   * Throws before writing anything if the path or a header has a character that could break out of its line.
   */
  write(socket: Socket, request: OutboundRequest): Promise<void> | undefined {
    const { method, path, headers, body } = request;
    if (headers !== this.headers) this.cacheHeaderLines(headers);
    if (!PATH.test(path)) throw codedError('INVALID_PATH');
    const head = `${method} ${path}${this.lines}`;
    if (body === undefined) socket.write(`${head}${/^P/.test(method) ? 'content-length: 0\r\n' : ''}\r\n`, 'latin1');
    else if (!Buffer.isBuffer(body)) {
      if (Symbol.asyncIterator in body) return writeStreamed(socket, head, body, this.length);
      writePieces(socket, `${head}\r\n`, body);
    } else if (body.length > JOINED_SIZE) writePieces(socket, `${head}content-length: ${body.length}\r\n\r\n`, [body]);
    else socket.write(`${head}content-length: ${body.length}\r\n\r\n${body.toString('latin1')}`, 'latin1');
    return undefined;
  }

  private cacheHeaderLines(headers: readonly string[]): void {
    const lines = [` HTTP/1.1`, `host: ${this.host}`, 'connection: keep-alive'];
    let length: number | undefined;
    for (let i = 0; i < headers.length; i += 2) {
      const [name = '', value = ''] = [headers[i], headers[i + 1]];
      if (!NAME.test(name) || !VALUE.test(value)) throw codedError('INVALID_HEADER');
      if (name === 'content-length') length = Number(value);
      if (name !== 'host') lines.push(`${name}: ${value}`);
    }
    this.lines = [...lines, ''].join('\r\n');
    this.length = length;
    this.headers = headers;
  }
}

function writePieces(socket: Socket, head: string, pieces: readonly Buffer[]): void {
  socket.cork();
  socket.write(head, 'latin1');
  for (const piece of pieces) socket.write(piece);
  socket.uncork();
}

async function writeStreamed(
  socket: Socket,
  head: string,
  body: AsyncIterable<Buffer>,
  length: number | undefined,
): Promise<void> {
  const isChunked = length === undefined;
  const closed = new AbortController();
  const abort = (): void => closed.abort();
  socket.once('close', abort).write(`${head}${isChunked ? 'transfer-encoding: chunked\r\n' : ''}\r\n`, 'latin1');
  let left = length ?? Infinity;
  for await (const piece of body) {
    if (socket.destroyed) return;
    if ((left -= piece.length) < 0) break;
    if (piece.length === 0) continue;
    if (isChunked) writePieces(socket, `${piece.length.toString(16)}\r\n`, [piece, END_OF_LINE]);
    else socket.write(piece);
    if (socket.writableNeedDrain) await once(socket, 'drain', { signal: closed.signal });
  }
  socket.off('close', abort);
  if (isChunked) socket.write('0\r\n\r\n', 'latin1');
  else if (left !== 0) throw codedError('BODY_LENGTH_MISMATCH');
}

const END_OF_LINE = Buffer.from('\r\n');
