import { GatewayError } from '@sluice/core';
import type { ApiRoute, HttpCall } from '@sluice/dialects';

/** Where a provider's routes are. */
export interface Host {
  readonly origin: string;
  /** What all its paths start with. */
  readonly prefix: string;
  /** Throws if the model's name cannot be part of a path. */
  path(route: ApiRoute, model: string, stream: boolean): string;
  otherPath(call: HttpCall, model: string): string;
  /** Absent if it has no list of models that can be called. */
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

  otherPath({ path, query }: HttpCall): string {
    return this.at(path, query);
  }

  /** `path` under the prefix, with the base URL's own query after `query`. */
  protected at(path: string, query = ''): string {
    const both = query && this.query ? `${query}&${this.query}` : query || this.query;
    return both ? `${this.prefix}${path}?${both}` : this.prefix + path;
  }
}

/** Under a wildcard a model's name is the client's text, and it must stay one segment of the path. */
export function checkSegment(model: string, allowed: RegExp, what: string): string {
  if (allowed.test(model)) return model;
  const message = `"${model}" cannot be the name of ${what}.`;
  throw new GatewayError({ kind: 'not_found', status: 404, code: 'model_not_found', message, param: 'model' });
}
