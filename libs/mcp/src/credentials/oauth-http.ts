import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { ConfigStore, proxyFor } from '@sluice/config';
import { OutOfReachError, createAgent, type Reach } from '@sluice/http-client';
import { OauthError } from './oauth-error';

export const REQUEST_TIMEOUT_MS = 10_000;
const MAX_RESPONSE_BYTES = 256 * 1024;
const MAX_REDIRECTS = 3;

export interface OauthRequest {
  /** Names the address in errors, such as "the token endpoint". */
  readonly what: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** A request with a body is a POST, and follows no redirect. */
  readonly body?: string;
  readonly ignoresBody?: boolean;
}

export interface OauthResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Empty unless the body is a JSON object. */
  readonly json: Readonly<Record<string, unknown>>;
}

/** Sends the requests of OAuth, within limits on their addresses, their time and the size of their responses. */
@Injectable()
export class OauthHttp {
  constructor(private readonly config: ConfigStore) {}

  async send(server: McpServerConfig, request: OauthRequest): Promise<OauthResponse> {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    let url = webUrl(server, request.what, request.url);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await this.sendOnce(server, url, request, signal).catch((error: unknown) => {
        throw error instanceof OauthError ? error : new OauthError(server, `${request.what} ${causeOf(error, signal)}`);
      });
      const { location } = response.headers;
      const isRedirect = response.status >= 300 && response.status < 400 && typeof location === 'string';
      if (!isRedirect || request.body !== undefined) return response;
      url = webUrl(server, `a redirect from ${request.what}`, location, url);
    }
    throw new OauthError(server, `${request.what} redirected more than ${MAX_REDIRECTS} times`);
  }

  private async sendOnce(
    server: McpServerConfig,
    url: URL,
    { what, headers, body, ignoresBody }: OauthRequest,
    signal: AbortSignal,
  ): Promise<OauthResponse> {
    const isOwn = url.origin === new URL(server.url).origin;
    const proxy = isOwn ? server.proxy : proxyFor(url, process.env);
    const agent = await createAgent({ ca: server.ca, proxy, reach: isOwn ? server.reach : this.reachOf(server, url) });
    // undici does not abort a request that is still connecting.
    signal.addEventListener('abort', () => void agent.destroy());
    const own = isOwn ? [...server.headers].map(([name, value]) => [name, value.reveal()] as const) : [];
    try {
      const response = await agent.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: body === undefined ? 'GET' : 'POST',
        headers: { 'user-agent': 'sluice', ...Object.fromEntries(own), accept: 'application/json', ...headers },
        body: body ?? null,
        signal,
      });
      response.body.on('error', () => undefined);
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of ignoresBody ? [] : (response.body as AsyncIterable<Buffer>)) {
        if ((size += chunk.length) > MAX_RESPONSE_BYTES)
          throw new OauthError(server, `${what} sent more than ${MAX_RESPONSE_BYTES / 1024} KiB`);
        chunks.push(chunk);
      }
      return { status: response.statusCode, headers: response.headers, json: toObject(Buffer.concat(chunks)) };
    } finally {
      await agent.destroy();
    }
  }

  private reachOf({ oauth, reach }: McpServerConfig, url: URL): Reach | undefined {
    if (oauth?.tokenUrl !== undefined && new URL(oauth.tokenUrl).href === url.href) return reach;
    return this.config.current.settings.mcpOauthPrivateNetworks ? (reach ?? 'no-metadata') : 'public';
  }
}

/** Throws unless the address is an HTTP or HTTPS URL. Metadata may not lead from HTTPS to HTTP. */
export function webUrl(server: McpServerConfig, what: string, address: unknown, base?: URL): URL {
  const isValid = typeof address === 'string' && address.length <= 2048 && URL.canParse(address, base?.href);
  const url = isValid ? new URL(address, base) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol))
    throw new OauthError(server, `${what} is not an HTTP or HTTPS URL`);
  const isConfigured = [server.oauth?.tokenUrl, server.oauth?.authorizationUrl].includes(address as string);
  if (url.protocol === 'http:' && new URL(server.url).protocol === 'https:' && !isConfigured)
    throw new OauthError(server, `${what} does not use HTTPS`);
  return url;
}

function causeOf(error: unknown, signal: AbortSignal): string {
  if (error instanceof OutOfReachError)
    return `was not contacted, because ${error.message}. See the setting mcp_oauth_private_networks`;
  if (signal.aborted) return `did not respond within ${REQUEST_TIMEOUT_MS / 1000} seconds`;
  return `could not be reached (${(error as { code?: string }).code ?? 'no error code'})`;
}

function toObject(body: Buffer): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(body.toString());
    return typeof value === 'object' && !Array.isArray(value) ? { ...value } : {};
  } catch {
    return {};
  }
}
