import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { isJsonObject, tryParseJson, type JsonObject } from '../json-fields';
import { CODES, RpcError } from './rpc-error';
import { TOOL_LIST, callTool } from './tools';

/** `/mcp` speaks every revision. The other two paths speak only one kind. */
export const MCP_PATH = /^\/mcp(?:\/stateless|\/session)?$/;

const STATELESS = '2026-07-28';
const SESSION_BASED = ['2025-11-25', '2025-06-18', '2025-03-26'];
const META = 'io.modelcontextprotocol/';
const SERVER_INFO = { name: 'sluice-fake-provider', version: '1' };
const CAPABILITIES = { tools: {} };
const CACHEABLE = { ttlMs: 60_000, cacheScope: 'public' };
const LOCAL_ORIGIN = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;
const MAX_BODY_SIZE = 4 * 2 ** 20;
const MAX_SESSIONS = 10_000;

/** An MCP server with a few tools, on Streamable HTTP. It responds with JSON, and never with a stream. */
export class ToolServer {
  /** The open sessions, oldest first. */
  private readonly sessions = new Set<string>();

  constructor(
    private readonly apiKey: string | undefined,
    private readonly onToolCall: () => void,
  ) {}

  serve(request: IncomingMessage, response: ServerResponse, path: string): void {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= MAX_BODY_SIZE) chunks.push(chunk);
    });
    request.on('end', () => {
      const message = size > MAX_BODY_SIZE ? undefined : tryParseJson(Buffer.concat(chunks).toString());
      const id = isJsonObject(message) ? message.id : undefined;
      try {
        if (size > MAX_BODY_SIZE) throw invalid(413, 'The body is larger than the limit of 4MiB.');
        this.admit(request.headers);
        if (request.method === 'DELETE' && path !== '/mcp/stateless') {
          this.sessions.delete(this.sessionOf(request.headers));
          return void response.writeHead(204).end();
        }
        if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
        const result = this.handle(message, request.headers, path, response);
        if (result === undefined) response.writeHead(202).end();
        else send(response, 200, { jsonrpc: '2.0', id, result });
      } catch (error) {
        if (!(error instanceof RpcError)) return void response.destroy();
        const { status, code, message: text, data } = error;
        send(response, status, { jsonrpc: '2.0', id, error: { code, message: text, data } });
      }
    });
  }

  private admit({ origin, authorization }: IncomingHttpHeaders): void {
    if (origin !== undefined && !LOCAL_ORIGIN.test(origin)) throw invalid(403, 'The origin is not allowed.');
    if (this.apiKey !== undefined && authorization !== `Bearer ${this.apiKey}`)
      throw invalid(401, 'The bearer token is missing or wrong.');
  }

  /** Returns the result, or `undefined` for a notification. */
  private handle(
    message: unknown,
    headers: IncomingHttpHeaders,
    path: string,
    response: ServerResponse,
  ): object | undefined {
    if (message === undefined) throw new RpcError(400, CODES.parseError, 'The body is not JSON.');
    if (!isJsonObject(message) || message.jsonrpc !== '2.0' || typeof message.method !== 'string')
      throw invalid(400, 'The body is not one JSON-RPC request or notification.');
    const { method } = message;
    const params = objectOf(message.params);
    const namesVersion = `${META}protocolVersion` in objectOf(params._meta);
    const isStateless = namesVersion || headers['mcp-protocol-version'] === STATELESS;
    if (path === '/mcp/stateless' || (path === '/mcp' && isStateless)) {
      if (message.id === undefined) return undefined;
      checkStateless(method, params, headers, path === '/mcp' ? [STATELESS, ...SESSION_BASED] : [STATELESS]);
      return {
        resultType: 'complete',
        ...this.stateless(method, params),
        _meta: { [`${META}serverInfo`]: SERVER_INFO },
      };
    }
    if (method === 'initialize') return this.initialize(params, response);
    this.sessionOf(headers);
    if (message.id === undefined) return undefined;
    if (method === 'tools/call') return this.call(params);
    if (method === 'tools/list') return { tools: TOOL_LIST };
    if (method === 'ping') return {};
    throw new RpcError(200, CODES.methodNotFound, 'There is no such method.');
  }

  private stateless(method: string, params: JsonObject): object {
    if (method === 'tools/call') return this.call(params);
    if (method === 'tools/list') return { tools: TOOL_LIST, ...CACHEABLE };
    if (method === 'server/discover')
      return { supportedVersions: [STATELESS], capabilities: CAPABILITIES, ...CACHEABLE };
    throw new RpcError(404, CODES.methodNotFound, 'There is no such method.');
  }

  private initialize({ protocolVersion: wanted }: JsonObject, response: ServerResponse): object {
    const id = randomUUID();
    if (this.sessions.size === MAX_SESSIONS) this.sessions.delete(this.sessions.values().next().value as string);
    this.sessions.add(id);
    response.setHeader('mcp-session-id', id);
    const protocolVersion = SESSION_BASED.find((version) => version === wanted) ?? SESSION_BASED[0];
    return { protocolVersion, capabilities: CAPABILITIES, serverInfo: SERVER_INFO };
  }

  private sessionOf({ 'mcp-session-id': id, 'mcp-protocol-version': version }: IncomingHttpHeaders): string {
    if (typeof id !== 'string') throw invalid(400, 'The Mcp-Session-Id header is missing.');
    if (!this.sessions.has(id)) throw invalid(404, 'There is no such session.');
    if (typeof version === 'string' && !SESSION_BASED.includes(version))
      throw invalid(400, 'The protocol version is not supported.');
    return id;
  }

  private call({ name, arguments: args }: JsonObject): object {
    const result = typeof name === 'string' ? callTool(name, objectOf(args)) : undefined;
    if (result === undefined) throw new RpcError(200, CODES.invalidParams, 'There is no such tool.');
    this.onToolCall();
    return result;
  }
}

/** Throws unless a request has the metadata of the stateless revision, and headers that agree with its body. */
function checkStateless(method: string, params: JsonObject, headers: IncomingHttpHeaders, supported: string[]): void {
  const meta = objectOf(params._meta);
  const version = meta[`${META}protocolVersion`] ?? params.protocolVersion;
  if (typeof version === 'string' && version !== STATELESS) {
    const data = { supported, requested: version };
    throw new RpcError(400, CODES.unsupportedVersion, 'The protocol version is not supported.', data);
  }
  if (version !== STATELESS || !isJsonObject(meta[`${META}clientCapabilities`]))
    throw new RpcError(400, CODES.invalidParams, '_meta must have the protocol version and the capabilities.');
  const name = method === 'tools/call' ? params.name : undefined;
  if (
    headers['mcp-protocol-version'] !== version ||
    headers['mcp-method'] !== method ||
    (name !== undefined && decoded(headers['mcp-name']?.toString()) !== name)
  )
    throw new RpcError(400, CODES.headerMismatch, 'A routing header is missing, or disagrees with the body.');
}

function decoded(header: string | undefined): string | undefined {
  const base64 = /^=\?base64\?(.*)\?=$/.exec(header ?? '')?.[1];
  return base64 === undefined ? header : Buffer.from(base64, 'base64').toString();
}

function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

function invalid(status: number, message: string): RpcError {
  return new RpcError(status, CODES.invalidRequest, message);
}

function send(response: ServerResponse, status: number, message: object): void {
  const body = JSON.stringify(message);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
  response.end(body);
}
