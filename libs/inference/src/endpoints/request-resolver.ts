import { Injectable } from '@nestjs/common';
import { andThen, type ByteList } from '@sluice/core';
import {
  PASSTHROUGH_ENDPOINTS,
  SCAN_LIMIT,
  isHeavy,
  passthroughScan,
  scanPassthrough,
  type ClientRequest,
  type HistoryFacts,
  type PassthroughEndpoint,
} from '@sluice/dialects';
import { Router, type Route } from '@sluice/routing';
import { checkPermission } from '../admission/permission';
import { RequestAccounts } from '../admission/request-accounts';
import { Adapters, type AdaptedRequest } from '../call/adapters';
import type { Call } from '../call/call';
import type { RoutedRequest, Scan } from '../call/routed-request';
import { ResponseHistory } from '../history/response-history';
import { CodecThread } from '../thread/codec-thread';
import { isForm } from './uploads/upload';
import { Uploads } from './uploads/uploads';

type Json = NonNullable<RoutedRequest['json']>;

/** OpenAI's default models, for the routes where a request need not name one. */
const DEFAULT_MODELS = new Map<PassthroughEndpoint, string>([
  [PASSTHROUGH_ENDPOINTS.moderations, 'omni-moderation-latest'],
  [PASSTHROUGH_ENDPOINTS.generations, 'dall-e-2'],
  [PASSTHROUGH_ENDPOINTS.edits, 'dall-e-2'],
  [PASSTHROUGH_ENDPOINTS.variations, 'dall-e-2'],
]);

/** Scans a request that names a model, checks that the principal may use the model, and finds its route. */
@Injectable()
export class RequestResolver {
  constructor(
    private readonly router: Router,
    private readonly uploads: Uploads,
    private readonly adapters: Adapters,
    private readonly accounts: RequestAccounts,
    private readonly thread: CodecThread,
    private readonly history: ResponseHistory,
  ) {}

  /** Returns a promise only for a heavy body, which is scanned on another thread, or for one that needs its history. */
  resolve(call: Call, given: ByteList, scan: Scan): RoutedRequest | Promise<RoutedRequest> {
    call.received(given);
    return isHeavy(given, SCAN_LIMIT) ? this.resolveHeavy(call, given, scan) : this.adaptAndRoute(call, given, scan);
  }

  /** Returns the model's route. Throws unless the model exists and the principal may use it. */
  permitted(call: Call, request: Parameters<typeof checkPermission>[1]): Route {
    const route = this.router.find(request.model);
    call.record.model = request.model;
    checkPermission(call.principal, request, route);
    if (route === undefined) throw this.router.missing(request.model);
    call.record.configuredModel = route.config.name;
    return route;
  }

  async json(call: Call, spec: PassthroughEndpoint): Promise<RoutedRequest> {
    const body = await this.withModel(call, await call.readBody(), spec);
    return this.resolve(call, body, passthroughScan(spec));
  }

  /** Reads a multipart form. An image edit may be JSON instead, with its images by URL or id. */
  async form(call: Call, spec: PassthroughEndpoint): Promise<RoutedRequest> {
    if (spec === PASSTHROUGH_ENDPOINTS.edits && !isForm(call.request)) return this.json(call, spec);
    const upload = this.uploads.receive(call);
    await upload.firstFile();
    // Audio can be forwarded while it arrives, provided that everything which must be checked first is known.
    const model = call.record.endpoint === 'transcriptions' ? upload.field('model') : undefined;
    const isEarly = model !== undefined && upload.canForwardEarly(this.permitted(call, { model }));
    if (!isEarly || this.accounts.needsWholeForm(call, upload.size > 0)) await upload.completed();
    return this.resolve(call, await this.withModel(call, upload.takeFields(), spec), (bytes) =>
      scanPassthrough(spec, bytes, upload),
    );
  }

  private async resolveHeavy(call: Call, given: ByteList, scan: Scan): Promise<RoutedRequest> {
    // An adapter takes a missing model from the path, and the survey must be of the body that it then scans.
    const model = this.adapters.current && call.request.pathModel;
    const body = model === undefined ? given : await this.thread.job(call, 'withDefaultModel', given, model);
    if (body !== given) call.replaceBody(body);
    await this.thread.prepareScan(call, body, scan);
    return this.adaptAndRoute(call, body, scan);
  }

  private adaptAndRoute(call: Call, given: ByteList, scan: Scan): RoutedRequest | Promise<RoutedRequest> {
    const adapted = this.adapters.current?.adapt(call, given, scan);
    const body = adapted?.body ?? given;
    if (body === given) return this.route(call, adapted?.request ?? scan(body), { body, scan }, adapted);
    call.replaceBody(body);
    return andThen(adapted?.request ?? this.thread.scan(call, body, scan), (request) =>
      this.route(call, request, { body, scan }, adapted),
    );
  }

  private route(
    call: Call,
    request: ClientRequest,
    json: Json,
    adapted: AdaptedRequest | undefined,
  ): RoutedRequest | Promise<RoutedRequest> {
    const { history } = request;
    if (history !== undefined && needsExpansion(history)) return this.routeExpanded(call, request, json, adapted);
    call.accept(request);
    const route = this.permitted(call, request);
    return { request, route: adapted?.applyToRoute(route) ?? route, json };
  }

  /** The call accepts the expanded request, so that limits, budgets, guardrails and the cache see all of the conversation. */
  private async routeExpanded(
    call: Call,
    given: ClientRequest,
    json: Json,
    adapted: AdaptedRequest | undefined,
  ): Promise<RoutedRequest> {
    let request = given;
    try {
      const permitted = this.permitted(call, given);
      const route = adapted?.applyToRoute(permitted) ?? permitted;
      const body = await this.history.expand(call, json.body, given, route);
      if (body === json.body) return { request, route, json };
      call.replaceBody(body);
      request = await this.thread.scan(call, body, json.scan);
      return { request, route, json: { body, scan: json.scan } };
    } finally {
      const lastTarget = call.routing.issuer;
      call.accept(request);
      call.routing.issuer = lastTarget ?? call.routing.issuer;
    }
  }

  /** A gateway that is configured by `OPENAI_API_KEY` alone has OpenAI's models under `openai/`. */
  private withModel(call: Call, body: ByteList, spec: PassthroughEndpoint): ByteList | Promise<ByteList> {
    const name = DEFAULT_MODELS.get(spec);
    const model = name && [name, `openai/${name}`].find((candidate) => this.router.find(candidate));
    return model === undefined ? body : this.thread.job(call, 'withDefaultModel', body, model);
  }
}

function needsExpansion({ previousId, conversationId, expansion, hasOwnCompaction }: HistoryFacts): boolean {
  return (previousId ?? conversationId) !== undefined || expansion !== undefined || hasOwnCompaction;
}
