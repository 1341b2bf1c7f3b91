import type { ProviderConfig } from '@sluice/catalog';
import { ByteList, GatewayError, type Secret, type StreamedBody } from '@sluice/core';
import type { ApiRoute, HttpCall } from '@sluice/dialects';
import { Transport } from '@sluice/http-client';
import { classifyFailure, type FailureSource, type ProviderFailure } from './classify-failure';
import { CloudCredentials } from './credentials/cloud-credentials';
import { createHost } from './hosts/create-host';
import type { Host } from './hosts/host';
import { PRESETS, type FailureRule, type Preset } from './presets';
import { ProviderHeaders, secretsOf } from './request-headers';
import { UpstreamCall, type ResponseSink } from './upstream-call';

export interface ProviderCall {
  readonly route: ApiRoute;
  readonly http: HttpCall | undefined;
  readonly model: string;
  readonly stream: boolean;
  readonly body: ByteList;
  /** The client headers that the dialect forwards, and the trace context headers. */
  readonly headers: ReadonlyMap<string, string> | undefined;
}

/** A configured provider, with its address, credentials and connections. No client request can change them. */
export class Provider implements FailureSource {
  readonly name: string;
  readonly rules: readonly FailureRule[];
  readonly listsModels: boolean;
  readonly transport: Transport;
  readonly #host: Host;
  readonly #headers: ProviderHeaders;
  readonly #messagesHeaders: ProviderHeaders;
  readonly #credentials: CloudCredentials | undefined;
  readonly #subject: string;
  readonly #secrets: readonly Secret[];

  /** `transport` is that of a provider which differs only in its credentials. */
  constructor(config: ProviderConfig, connectTimeout: number, transport?: Transport) {
    const preset = PRESETS.get(config.type) as Preset;
    this.name = config.name;
    this.#subject = `provider "${config.name}"`;
    this.rules = preset.failureRules ?? [];
    this.#host = createHost(config);
    this.listsModels = !preset.unlisted && this.#host.modelsPath !== undefined;
    this.#headers = new ProviderHeaders(
      config,
      this.#host.takesBearerKey ? { ...preset, keyHeader: undefined } : preset,
    );
    this.#messagesHeaders = preset.claude ? new ProviderHeaders(config, preset.claude) : this.#headers;
    this.#credentials = CloudCredentials.for(config, connectTimeout);
    this.#secrets = secretsOf(config);
    this.transport = transport ?? new Transport(this.#host.origin, config, connectTimeout);
  }

  /** Sends a request. Throws if the request cannot be built, and may also call `sink.fail` before it returns. */
  call({ route, http, model, stream, body, headers }: ProviderCall, sink: ResponseSink): UpstreamCall {
    if (http === undefined) {
      const own = route === 'messages' || route === 'count-messages' ? this.#messagesHeaders : this.#headers;
      const path = this.#host.path(route, model, stream);
      return this.send('POST', path, own.with(headers), this.#host.body?.(route, model, body) ?? body, sink);
    }
    const { method, upload } = http;
    const all = upload === undefined ? headers : new Map([...(headers ?? []), ['content-type', upload.contentType]]);
    const sent = upload ?? (body.length === 0 ? undefined : body);
    return this.send(method, this.#host.passthroughPath(http, model), this.#headers.with(all), sent, sink);
  }

  /** Returns the URL and the headers, with credentials, of a WebSocket handshake. */
  async handshake(
    http: HttpCall,
    model: string,
    forwarded: ReadonlyMap<string, string>,
  ): Promise<{ url: URL; headers: string[] }> {
    const url = this.#host.origin + this.#host.passthroughPath(http, model);
    const signed = (await this.#credentials?.headers('GET', url, undefined)) ?? [];
    return { url: new URL(url), headers: [...this.#headers.with(forwarded), ...signed] };
  }

  listModels(sink: ResponseSink): UpstreamCall {
    return this.send('GET', this.#host.modelsPath as string, this.#headers.with(undefined), undefined, sink);
  }

  classifyFailure(failure: ProviderFailure): GatewayError {
    return classifyFailure(this, failure);
  }

  /** Removes the provider's keys and tokens from a text. */
  scrub(text: string): string {
    return [...this.#secrets, ...(this.#credentials?.secrets ?? [])].reduce(
      (scrubbed, secret) => secret.scrub(scrubbed),
      text,
    );
  }

  private send(
    method: HttpCall['method'],
    path: string,
    headers: string[],
    body: ByteList | StreamedBody | undefined,
    sink: ResponseSink,
  ): UpstreamCall {
    const call = new UpstreamCall(this.#subject, body === undefined ? 0 : (body.length ?? Infinity), sink);
    if (this.#credentials === undefined) this.transport.send(method, path, headers, body, call);
    else {
      // Only Bedrock signs a body, and it takes no uploads.
      this.#credentials
        .headers(method, this.#host.origin + path, body instanceof ByteList ? body : undefined)
        .then((signed) => call.isActive && this.transport.send(method, path, [...headers, ...signed], body, call))
        .catch((error: unknown) => call.fail(GatewayError.from(error)));
    }
    return call;
  }
}
