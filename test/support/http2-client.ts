import {
  connect,
  type ClientHttp2Session,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type SecureClientSessionOptions,
} from 'node:http2';
import { HELLO, MASTER_KEY } from './gateway';

const sessions: ClientHttp2Session[] = [];
afterAll(() => sessions.forEach((session) => session.destroy()));

/** One HTTP/2 connection to a gateway. */
export class Http2Client {
  readonly session: ClientHttp2Session;

  constructor(url: string, options?: SecureClientSessionOptions) {
    this.session = connect(url, options).on('error', () => undefined);
    sessions.push(this.session);
  }

  /** Starts a POST, whose body the test writes. `ended` has the response and the code of any reset. */
  begin(path: string, headers: OutgoingHttpHeaders = {}) {
    const aborter = new AbortController();
    const stream = this.session.request(
      { ':method': 'POST', ':path': path, authorization: `Bearer ${MASTER_KEY}`, ...headers },
      { signal: aborter.signal },
    );
    const seen = { status: 0, headers: {} as IncomingHttpHeaders, text: '' };
    stream.on('response', (given) => Object.assign(seen, { status: given[':status'], headers: given }));
    stream.setEncoding('utf8').on('data', (text: string) => (seen.text += text));
    stream.on('error', () => undefined);
    const ended = new Promise<typeof seen & { reset: number }>((resolve) =>
      stream.on('close', () => resolve({ ...seen, reset: stream.rstCode })),
    );
    // The stream's own `close` would end the request's body first.
    return { stream, seen, ended, cancel: () => aborter.abort() };
  }

  /** Sends a whole request, with no content-length. */
  send(path: string, body?: object | string, headers: OutgoingHttpHeaders = {}) {
    const sent = this.begin(path, { ':method': body === undefined ? 'GET' : 'POST', ...headers });
    sent.stream.end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    return sent;
  }

  chat(model: string, fields: object = {}, headers?: OutgoingHttpHeaders) {
    return this.send('/v1/chat/completions', { model, messages: HELLO, ...fields }, headers);
  }
}
