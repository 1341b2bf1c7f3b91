import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { endInOneWrite } from '../../libs/streaming/src/one-write';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

const POST = 'POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 0\r\n\r\n';

interface Case {
  readonly requests?: string[];
  readonly headers?: string[];
  readonly body?: string;
  readonly before?: (response: ServerResponse) => unknown;
}

/** What a client reads, with Node sending whatever `shortcut` does not. */
async function exchange(shortcut: typeof endInOneWrite, given: Case) {
  const { requests = [POST], headers = [], body = 'caf\xc3\xa9', before } = given;
  const seen = { taken: [] as boolean[], ends: [] as unknown[], text: '' };
  const server = createServer({ keepAliveTimeout: 61_500 }, (request, response) => {
    response.on('close', () => seen.ends.push([response.headersSent, response.writableFinished, response.statusCode]));
    request.resume().on('end', () => {
      const all = [...headers, 'content-length', `${body.length}`];
      before?.(response);
      seen.taken.push(shortcut(response, all, body));
      if (!seen.taken.at(-1)) response.writeHead(200, all).end(body, 'latin1');
    });
  });
  const socket = connect(await listen(server), '127.0.0.1');
  socket.on('data', (bytes) => (seen.text += bytes.toString('latin1')));
  const closed = once(socket, 'close');
  for (const [i, request] of requests.entries()) {
    socket.write(request, 'latin1');
    const count =
      requests
        .slice(0, i + 1)
        .join('')
        .split(' HTTP/').length - 1;
    await eventually(() => expect(seen.ends).toHaveLength(count));
  }
  socket.end();
  await closed;
  const date = /Date: (\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT)/g;
  for (const [, text] of seen.text.matchAll(date))
    expect(Math.abs(Date.parse(text!) - Date.now())).toBeLessThan(60_000);
  return { ...seen, text: seen.text.replace(date, 'Date') };
}

test.each<[string, Case, boolean[]]>([
  [
    'two answers on one connection',
    { requests: [POST, POST], headers: ['x-one', 'caf\xe9', 'x-one', ''] },
    [true, true],
  ],
  ['an answer that fills the socket', { requests: [POST, POST], body: 'x'.repeat(8_000_000) }, [true, true]],
  ['pipelined requests', { requests: [POST + POST, POST] }, [true, false, true]],
  ['HTTP/1.0', { requests: [POST.replace('1.1', '1.0')] }, [false]],
  ['HTTP/1.0, kept alive', { requests: [POST.replace('1.1', '1.0\r\nconnection: keep-alive')] }, [true]],
  ['a client that will close', { requests: [POST.replace('host', 'connection: close\r\nhost')] }, [false]],
  ['a server that will close', { headers: ['connection', 'close'] }, [false]],
  ['HEAD', { requests: [POST.replace('POST', 'HEAD')] }, [false]],
  ['a header that was set earlier', { before: (response) => response.setHeader('vary', 'origin') }, [false]],
])('%s: the client reads what Node would send', async (_name, given, taken) => {
  const [own, nodes] = [await exchange(endInOneWrite, given), await exchange(() => false, given)];
  expect(own.taken).toEqual(taken);
  expect(own.text.startsWith('HTTP/1.1 200 OK\r\n') && own.text.length).toBe(nodes.text.length);
  expect([own.text.slice(0, 2000), own.ends]).toEqual([nodes.text.slice(0, 2000), nodes.ends]);
});

test.each(['a\r\nx-other: b', 'a\0', '\u010a'])('a header of %j is left for Node to refuse', async (value) => {
  const { taken, text } = await exchange(
    (response, all, body) => endInOneWrite(response, ['x-one', value, ...all], body),
    {},
  );
  expect([taken, text.includes('x-one')]).toEqual([[false], false]);
});
