import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { PASSTHROUGH_ENDPOINTS, scanPassthrough, withDefaultModel, type PassthroughEndpoint } from '@sluice/dialects';
import { Router, unknownModel, type Route } from '@sluice/routing';
import { checkPermission } from '../admission/permission';
import { RequestAccounts } from '../admission/request-accounts';
import { Adapters } from '../call/adapters';
import type { Call } from '../call/call';
import type { RoutedRequest, Scan } from '../call/routed-request';
import { isForm } from './uploads/upload';
import { Uploads } from './uploads/uploads';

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
  ) {}

  resolve(call: Call, given: ByteList, scan: Scan): RoutedRequest {
    call.received(given);
    const adapted = this.adapters.current?.adapt(call, given, scan);
    const body = adapted?.body ?? given;
    if (body !== given) call.replaceBody(body);
    const request = adapted?.request ?? scan(body);
    call.accept(request);
    const route = this.permitted(call, request);
    return { request, route: adapted?.applyToRoute(route) ?? route, json: { body, scan } };
  }

  /** Returns the model's route. Throws unless the model exists and the principal may use it. */
  permitted(call: Call, request: Parameters<typeof checkPermission>[1]): Route {
    const route = this.router.find(request.model);
    call.record.model = request.model;
    checkPermission(call.principal, request, route);
    if (route === undefined) throw unknownModel(request.model);
    call.record.configuredModel = route.config.name;
    return route;
  }

  async json(call: Call, spec: PassthroughEndpoint): Promise<RoutedRequest> {
    const body = this.withModel(await call.readBody(), spec);
    return this.resolve(call, body, (bytes) => scanPassthrough(spec, bytes));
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
    return this.resolve(call, this.withModel(upload.takeFields(), spec), (bytes) =>
      scanPassthrough(spec, bytes, upload),
    );
  }

  /** A gateway that is configured by `OPENAI_API_KEY` alone has OpenAI's models under `openai/`. */
  private withModel(body: ByteList, spec: PassthroughEndpoint): ByteList {
    const name = DEFAULT_MODELS.get(spec);
    const model = name && [name, `openai/${name}`].find((candidate) => this.router.find(candidate));
    return model === undefined ? body : withDefaultModel(body, model);
  }
}
