import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { PASSAGES, scanPassage, withDefaultModel, type Passage } from '@sluice/dialects';
import { Router, unknownModel, type Route } from '@sluice/routing';
import { Adapters } from './adapters';
import type { Exchange } from './exchange';
import { checkPermission } from './permission';
import { Uploads } from './uploads/uploads';
import { isForm } from './uploads/upload';
import type { Scan, Work } from './work';

/** OpenAI's, on the routes where a request need not name a model. */
const DEFAULT_MODELS = new Map<Passage, string>([
  [PASSAGES.moderations, 'omni-moderation-latest'],
  [PASSAGES.generations, 'dall-e-2'],
  [PASSAGES.edits, 'dall-e-2'],
  [PASSAGES.variations, 'dall-e-2'],
]);

/** Turns a request that names a model into work. */
@Injectable()
export class Intake {
  constructor(
    private readonly router: Router,
    private readonly uploads: Uploads,
    private readonly adapters: Adapters,
  ) {}

  accept(exchange: Exchange, given: ByteList, scan: Scan): Work {
    exchange.received(given);
    const adapted = this.adapters.current?.adapt(exchange, given, scan);
    const body = adapted?.body ?? given;
    if (body !== given) exchange.replaceBody(body);
    const request = adapted?.request ?? scan(body);
    exchange.accept(request);
    const route = this.permitted(exchange, request);
    return { request, route: adapted?.steer(route) ?? route, text: { body, scan } };
  }

  /** Throws unless the model exists and the caller may use it. */
  permitted(exchange: Exchange, request: Parameters<typeof checkPermission>[1]): Route {
    const route = this.router.find(request.model);
    exchange.record.model = request.model;
    checkPermission(exchange.caller, request, route);
    if (route === undefined) throw unknownModel(request.model);
    exchange.record.configuredModel = route.config.name;
    return route;
  }

  async json(exchange: Exchange, passage: Passage): Promise<Work> {
    const body = this.withModel(await exchange.readBody(), passage);
    return this.accept(exchange, body, (bytes) => scanPassage(passage, bytes));
  }

  /** An edit can also be JSON, with its images by URL or id. */
  async form(exchange: Exchange, passage: Passage): Promise<Work> {
    if (passage === PASSAGES.edits && !isForm(exchange.incoming)) return this.json(exchange, passage);
    const upload = this.uploads.receive(exchange);
    await upload.firstFile();
    // Sound can go on as it arrives, if all that must be checked first is known.
    const model = exchange.record.endpoint === 'transcriptions' ? upload.field('model') : undefined;
    if (model === undefined || !upload.mayGoEarly(this.permitted(exchange, { model }))) await upload.whole();
    return this.accept(exchange, this.withModel(upload.takeFields(), passage), (bytes) =>
      scanPassage(passage, bytes, upload),
    );
  }

  /** A gateway that is set up by `OPENAI_API_KEY` alone has OpenAI's models under `openai/`. */
  private withModel(body: ByteList, passage: Passage): ByteList {
    const name = DEFAULT_MODELS.get(passage);
    const model = name && [name, `openai/${name}`].find((candidate) => this.router.find(candidate));
    return model === undefined ? body : withDefaultModel(body, model);
  }
}
