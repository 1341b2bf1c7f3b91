import { GatewayError, type ByteList } from '@sluice/core';
import type { ApiRoute, HttpCall } from '@sluice/dialects';

/** Builds the URLs of one provider's endpoints. */
export interface Host {
  readonly origin: string;
  /** The prefix of every path. */
  readonly prefix: string;
  /** Throws if the model's name cannot be part of a path. */
  path(route: ApiRoute, model: string, stream: boolean): string;
  passthroughPath(call: HttpCall, model: string): string;
  /** Rewrites a request's body, if the host names some of the dialect's fields differently. */
  body?(route: ApiRoute, model: string, body: ByteList): ByteList;
  /** True if this address takes the key as a bearer token, whichever header the vendor usually takes it in. */
  readonly takesBearerKey?: boolean;
  /** Absent if the provider has no list of models that can be called. */
  readonly modelsPath?: string;
}

/** A base URL as its vendor's SDK takes it. A version segment at its end is tolerated. */
export class BaseUrl {
  readonly origin: string;
  readonly prefix: string;
  private readonly query: string;

  constructor(baseUrl: string) {
    const url = new URL(baseUrl);
    this.origin = url.origin;
    this.prefix = url.pathname.replace(/\/+$/, '').replace(/\/v1(?:(?:alpha|beta)\d?)?$/, '');
    this.query = url.search.slice(1);
  }

  passthroughPath({ path, query }: HttpCall): string {
    return this.at(path, query);
  }

  /** Returns `path` under the prefix, with the base URL's own query after `query`. */
  protected at(path: string, query = ''): string {
    const both = query && this.query ? `${query}&${this.query}` : query || this.query;
    return both ? `${this.prefix}${path}?${both}` : this.prefix + path;
  }
}

/** Checks that a model's name stays one segment of the path, since under a wildcard the client chooses the name. */
export function checkSegment(model: string, allowed: RegExp, what: string): string {
  if (allowed.test(model)) return model;
  const message = `"${model}" cannot be the name of ${what}.`;
  throw new GatewayError({ kind: 'not_found', status: 404, code: 'model_not_found', message, param: 'model' });
}
