import type { WebSocket } from 'ws';
import type { ProviderConfig } from '@sluice/catalog';
import { GatewayError, NO_USAGE, formatDuration, malformedResponse, unsupportedByTarget } from '@sluice/core';
import { parseObject, readErrorText } from '@sluice/dialects';
import { ProxyRefusedError, WebSocketDialer, WebSocketRefusedError } from '@sluice/http-client';
import { readHead, type Provider, type Providers, type ResponseHead } from '@sluice/providers';
import type { Lease } from '@sluice/routing';
import type { Call } from '../call/call';
import { forwardedHeaders } from './handshake';

/** OpenAI takes up to 15 MiB of audio in one event. */
export const MAX_MESSAGE_SIZE = 16 * 2 ** 20;

const REALTIME_VENDORS = ['openai', 'azure', 'azure_ai', 'openai-compatible'];

/** A session that a provider has opened. Its socket is paused, and `early` collects what had already been read. */
export interface ProviderSocket {
  readonly socket: WebSocket;
  readonly provider: Provider;
  readonly early: Buffer[];
}

/** Makes the attempts of an upgrade, each of which opens a session at one target. */
export class ProviderSockets {
  private readonly dialers = new WeakMap<Provider, WebSocketDialer>();

  constructor(private readonly providers: Providers) {}

  /** Succeeds at the provider's first event, because OpenAI reports a bad key or model only after the handshake. */
  async attempt(call: Call, lease: Lease): Promise<ProviderSocket> {
    const { target } = lease;
    const { record } = call;
    if (!REALTIME_VENDORS.includes(target.config.provider.type)) throw unsupportedByTarget('realtime sessions');
    call.cancellation.throwIfAborted();
    const provider = this.providers.get(target.config.provider);
    const controller = new AbortController();
    const stopped = new Promise<never>((_resolve, reject) =>
      call.cancellation.enter({ abort: reject, tick: (now) => now >= deadline && reject(timedOut(provider, limit)) }),
    );
    const startedAt = performance.now();
    const limit = lease.timeout ?? 2 * call.settings.connectTimeout;
    const deadline = startedAt + limit;
    let head: ResponseHead | undefined;
    let error: GatewayError | undefined;
    try {
      const opening = this.open(call, lease, provider, controller.signal, (given) => (head = given));
      const opened = await call.deadlines.excludeFromOverhead(Promise.race([opening, stopped]));
      lease.recordFirstContent(performance.now());
      return opened;
    } catch (thrown) {
      controller.abort();
      if (thrown instanceof WebSocketRefusedError) head = readHead(thrown.status, thrown.rawHeaders);
      throw (error = classify(provider, thrown));
    } finally {
      const served = { provider: provider.name, model: target.model, providerRequestId: head?.requestId };
      record.addAttempt({
        ...served,
        target: target.config.model,
        outcome: error?.kind ?? 'ok',
        status: head?.status,
        errorCode: error?.code,
        durationMs: performance.now() - startedAt,
        usage: error ? undefined : NO_USAGE,
        cost: error ? undefined : 0,
        priceVersion: undefined,
      });
      const attempts = record.attempts.length;
      call.response.servedBy = { ...served, attempts, dropped: undefined, tokenCap: undefined, relayed: undefined };
    }
  }

  private async open(
    call: Call,
    { target: { config, model } }: Lease,
    provider: Provider,
    signal: AbortSignal,
    onHead: (head: ResponseHead) => void,
  ): Promise<ProviderSocket> {
    const query = `${isDatedAzure(config.provider) ? 'deployment' : 'model'}=${encodeURIComponent(model)}`;
    const http = { method: 'GET', path: '/realtime', query } as const;
    const { url, headers } = await provider.handshake(http, model, forwardedHeaders(call.request.headers));
    const dialer = this.dialers.get(provider) ?? new WebSocketDialer(config.provider, call.settings.connectTimeout);
    this.dialers.set(provider, dialer);
    const { socket, rawHeaders } = await dialer.dial(url, { headers, maxMessageSize: MAX_MESSAGE_SIZE, signal });
    onHead(readHead(101, rawHeaders));
    const early: Buffer[] = [];
    await new Promise<void>((resolve, reject) => {
      socket.on('close', () => reject(connectionLost(provider)));
      socket.on('message', (bytes: Buffer) => {
        early.push(bytes);
        socket.pause();
        resolve();
      });
      socket.resume();
    });
    const first = String(early[0]);
    const { type } = parseObject(first) ?? {};
    if (typeof type !== 'string') throw malformedResponse('is not a realtime event');
    if (type !== 'error') return { socket, provider, early };
    throw provider.classifyFailure({ status: 200, report: readErrorText(first), retryAfterMs: undefined });
  }
}

export function connectionLost({ name }: Provider): GatewayError {
  const message = `The provider "${name}" closed the connection.`;
  return new GatewayError({ kind: 'provider', status: 502, code: 'provider_connection_lost', message });
}

export function timedOut({ name }: Provider, ms: number): GatewayError {
  const message = `The provider "${name}" did not respond within ${formatDuration(ms)}.`;
  return new GatewayError({ kind: 'timeout', status: 504, code: 'provider_timeout', message });
}

function isDatedAzure({ type, apiVersion, baseUrl }: ProviderConfig): boolean {
  return type === 'azure' && /^\d/.test(apiVersion ?? new URL(baseUrl).searchParams.get('api-version') ?? '');
}

/** Keeps only the code of a network error, since its message can hold addresses. */
function classify(provider: Provider, thrown: unknown): GatewayError {
  if (thrown instanceof GatewayError) return thrown;
  if (thrown instanceof WebSocketRefusedError) {
    const { status, retryAfterMs } = readHead(thrown.status, thrown.rawHeaders);
    if (status < 300) return malformedResponse('is not a WebSocket handshake');
    return provider.classifyFailure({ status, report: readErrorText(thrown.body), retryAfterMs });
  }
  const { code, name } = thrown as NodeJS.ErrnoException;
  const cause = thrown instanceof ProxyRefusedError ? thrown.message : (code ?? name);
  const message = `The provider "${provider.name}" could not be reached (${cause}).`;
  return new GatewayError({ kind: 'provider', status: 502, code: 'provider_unreachable', message });
}
