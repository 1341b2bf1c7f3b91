import { GatewayError, type ByteList } from '@sluice/core';
import { checkModelName, type ClientDialectName, type PathAction, type PathApi } from '@sluice/dialects';
import { routedPath } from '@sluice/http-server';
import { setWorkingMemory } from '../attempt/planning';
import type { Call } from '../call/call';
import type { EndpointRoute, RoutedRequest } from '../call/routed-request';
import type { CodecThread } from '../thread/codec-thread';
import { queryOf } from './query';
import type { RequestResolver } from './request-resolver';

/** A body that is being normalized is also held as a tree and as text. */
const MEMORY_PER_BYTE = 4;

/** The routes of a dialect whose URLs name the model. */
export class ModelPathRoutes {
  /** The URLs to serve. If a model's name can hold bare slashes, one wildcard serves every action. */
  readonly urls: readonly string[];
  private readonly routes: readonly (EndpointRoute & { readonly suffix: string })[];
  private readonly unknown: EndpointRoute;

  constructor(
    private readonly dialect: ClientDialectName,
    private readonly api: PathApi,
    private readonly resolver: RequestResolver,
    private readonly thread: CodecThread,
  ) {
    const wildcard = `${api.prefix}*`;
    this.urls = api.escapesModel ? api.actions.map(({ suffix }) => `${api.prefix}:id${suffix}`) : [wildcard];
    this.routes = api.actions.map((action, index) => ({
      endpoint: action.endpoint,
      suffix: action.suffix,
      path: `${api.prefix}{model}${action.suffix}`,
      resolve: (call: Call) => this.resolve(call, action, index),
    }));
    const message = `There is no such route. After the model's name, the path must end in ${api.actions.map(({ suffix }) => suffix).join(', ')}.`;
    const missing = new GatewayError({ kind: 'request', status: 404, code: 'unknown_route', message });
    this.unknown = { endpoint: api.actions[0].endpoint, path: wildcard, resolve: () => Promise.reject(missing) };
  }

  routeFor(url: string): EndpointRoute {
    const path = decodedPath(url);
    return this.routes.find(({ suffix }) => path.endsWith(suffix)) ?? this.unknown;
  }

  private async resolve(call: Call, action: PathAction, index: number): Promise<RoutedRequest> {
    const { prefix } = this.api;
    const path = decodedPath(call.request.url);
    const model = checkModelName(path.slice(path.indexOf(prefix) + prefix.length, -action.suffix.length));
    this.resolver.permitted(call, { model });
    action.checkQuery?.(queryOf(call.request));
    const given = await call.readBody();
    call.received(given);
    setWorkingMemory(call, MEMORY_PER_BYTE * given.length, true);
    let body: ByteList;
    try {
      body = await this.thread.job(call, 'withPathFields', given, this.dialect, index, model);
    } finally {
      call.capacity.dropWorkingMemory();
    }
    call.replaceBody(body);
    return this.resolver.resolve(call, body, action.scan);
  }
}

function decodedPath(url: string): string {
  const path = routedPath(url);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
