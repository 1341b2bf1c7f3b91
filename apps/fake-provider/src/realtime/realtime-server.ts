import { STATUS_CODES, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { ApiError, invalid } from '../api-error';
import type { AuthOptions } from '../dialect';
import { errorOf } from '../openai/dialect';
import { parseScript, type Script } from '../script';
import type { Stats } from '../stats';
import { RealtimeSession } from './realtime-session';

interface RealtimeOptions extends AuthOptions {
  readonly onRequest?: (seen: { dialect: string; url: string; headers: IncomingHttpHeaders; body: string }) => void;
}

/** Accepts or refuses the WebSocket handshakes of OpenAI's and Azure's Realtime API. */
export class RealtimeServer {
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: 32 * 2 ** 20 });

  constructor(
    private readonly options: RealtimeOptions,
    private readonly defaults: Script,
    private readonly stats: () => Stats,
  ) {}

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    const { url = '', headers } = request;
    const report = (body: string): void => this.options.onRequest?.({ dialect: 'realtime', url, headers, body });
    connection.on('error', () => connection.destroy());
    try {
      report('');
      const { model, script } = this.check(request);
      this.sockets.handleUpgrade(request, connection, head, (socket) =>
        new RealtimeSession(socket, model, script, this.stats).start(report),
      );
    } catch (error) {
      if (!(error instanceof ApiError)) return void connection.destroy();
      const body = JSON.stringify({ error: errorOf(error) });
      const fields = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
      connection.end(`HTTP/1.1 ${error.status} ${STATUS_CODES[error.status] ?? 'Error'}\r\n${fields}\r\n\r\n${body}`);
    }
  }

  close(): void {
    for (const socket of this.sockets.clients) socket.terminate();
  }

  private check({ url = '', headers }: IncomingMessage): { model: string; script: Script } {
    const { pathname, searchParams } = new URL(url, 'http://localhost');
    const { apiKey } = this.options;
    if (!pathname.endsWith('/realtime')) throw new ApiError(404, `There is no WebSocket route ${pathname}.`);
    if (apiKey !== undefined && headers.authorization !== `Bearer ${apiKey}` && headers['api-key'] !== apiKey)
      throw new ApiError(401, 'Incorrect API key provided.', 'invalid_api_key');
    const parameter = pathname.endsWith('/openai/realtime') ? 'deployment' : 'model';
    const model = searchParams.get(parameter);
    if (!model) throw invalid(`You must provide a ${parameter} parameter.`, parameter, 'missing_model');
    const script = parseScript(headers['x-fake']?.toString(), this.defaults);
    if (script.status !== undefined)
      throw new ApiError(script.status, 'The script asked for this error.', script.code ?? 'scripted_error');
    return { model, script };
  }
}
