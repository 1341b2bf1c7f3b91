import type { ProviderConfig } from '@sluice/config';
import { ByteList, GatewayError, type Secret, type StreamedBody } from '@sluice/core';
import type { ApiRoute, HttpCall } from '@sluice/dialects';
import { blame, type Blamed, type ProviderFailure } from './blame';
import { CloudCredentials } from './credentials/cloud-credentials';
import { createHost } from './hosts/create-host';
import type { Host } from './hosts/host';
import { PRESETS, type BlameRule, type Preset } from './presets';
import { ProviderHeaders, secretsOf } from './request-headers';
import { Transport } from './transport';
import { UpstreamCall, type ResponseSink } from './upstream-call';

export interface ProviderCall {
  readonly route: ApiRoute;
  readonly http: HttpCall | undefined;
  readonly model: string;
  readonly stream: boolean;
  readonly body: ByteList;
  /** The few of the client's headers that its dialect passes on, and the trace's. */
  readonly headers: ReadonlyMap<string, string> | undefined;
}

/** One configured provider: where it is, and how to sign in. No request can change either. */
export class Provider implements Blamed {
  readonly name: string;
  readonly rules: readonly BlameRule[];
  readonly listsModels: boolean;
  readonly transport: Transport;
  readonly #host: Host;
  readonly #headers: ProviderHeaders;
  readonly #credentials: CloudCredentials | undefined;
  readonly #secrets: readonly Secret[];

  constructor(config: ProviderConfig, connectTimeout: number) {
    const preset = PRESETS.get(config.type) as Preset;
    this.name = config.name;
    this.rules = preset.blame ?? [];
    this.#host = createHost(config);
    this.listsModels = !preset.unlisted && this.#host.modelsPath !== undefined;
    this.#headers = new ProviderHeaders(config, preset);
    this.#credentials = CloudCredentials.for(config, connectTimeout);
    this.#secrets = secretsOf(config);
    this.transport = new Transport(this.#host.origin, config, connectTimeout);
  }

  /** Throws if the call cannot be made. The sink, too, may hear of a failure before this returns. */
  call({ route, http, model, stream, body, headers }: ProviderCall, sink: ResponseSink): UpstreamCall {
    if (http === undefined)
      return this.send('POST', this.#host.path(route, model, stream), this.#headers.with(headers), body, sink);
    const { method, upload } = http;
    const all = upload === undefined ? headers : new Map([...(headers ?? []), ['content-type', upload.contentType]]);
    const sent = upload ?? (body.length === 0 ? undefined : body);
    return this.send(method, this.#host.otherPath(http, model), this.#headers.with(all), sent, sink);
  }

  listModels(sink: ResponseSink): UpstreamCall {
    return this.send('GET', this.#host.modelsPath as string, this.#headers.with(undefined), undefined, sink);
  }

  blame(failure: ProviderFailure): GatewayError {
    return blame(this, failure);
  }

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
    const call = new UpstreamCall(this.name, body === undefined ? 0 : (body.length ?? Infinity), sink);
    if (this.#credentials === undefined) this.transport.send(method, path, headers, body, call);
    else {
      // Only Bedrock signs a body, and it takes no uploads.
      this.#credentials
        .headers(method, this.#host.origin + path, body instanceof ByteList ? body : undefined)
        .then((signed) => call.isWanted && this.transport.send(method, path, [...headers, ...signed], body, call))
        .catch((error: unknown) => call.fail(GatewayError.from(error)));
    }
    return call;
  }
}
