import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { ByteList, header, invalidRequest, unsuited } from '@sluice/core';
import { checkModelName, type ClientRequest } from '@sluice/dialects';
import { LineScreen, type Guard } from '@sluice/guardrails';
import { PRESETS } from '@sluice/providers';
import type { Route } from '@sluice/routing';
import { Objects } from '@sluice/usage';
import type { Exchange } from '../exchange';
import { Intake } from '../intake';
import type { Upload } from '../uploads/upload';
import { Uploads } from '../uploads/uploads';
import type { Answer, LocalWork, Work } from '../work';
import { BatchFile } from './batch-file';
import { factsOf, type FileFacts } from './facts';
import { Jobs } from './jobs';
import { ObjectCalls, pathTo, queryOf, readObject, wordless } from './object-calls';
import { Ownership, checkRead, snapshotOf } from './ownership';

/** What a file for one attempt is: its content if that is not what was uploaded, and what to remember of it. */
type Prepared = (model: string) => { content?: Parameters<Upload['encode']>[1]; facts: FileFacts };

/** The routes under `/v1/files`. */
@Injectable()
export class Files {
  constructor(
    private readonly config: ConfigStore,
    private readonly uploads: Uploads,
    private readonly intake: Intake,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly objects: Objects,
    private readonly jobs: Jobs,
  ) {}

  async create(exchange: Exchange): Promise<Work> {
    this.objects.checkReachable();
    const upload = this.uploads.receive(exchange);
    await upload.firstFile();
    const mayGoEarly =
      !isForBatch(upload.field('purpose') ?? 'batch') && upload.mayGoEarly(this.routeFor(exchange, upload));
    if (!mayGoEarly) await upload.whole();
    const {
      purpose,
      model: _routing,
      ...others
    } = JSON.parse(upload.takeFields().join().toString()) as Record<string, unknown>;
    if (
      typeof purpose !== 'string' ||
      !/^[\w-]{1,64}$/.test(purpose) ||
      upload.files.length !== 1 ||
      Object.keys(others).some((name) => /^purpose$/i.test(name))
    )
      throw invalidRequest(
        'invalid_form',
        'The form must have one "file", and one "purpose" such as batch or user_data.',
      );
    const fields = ByteList.of(Buffer.from(JSON.stringify({ purpose, ...others })));
    if (isForBatch(purpose)) return this.createForBatch(exchange, upload, fields);
    const route = this.routeFor(exchange, upload);
    const screen = (guard: Guard): void => {
      if (purpose !== 'vision') guard.checkUnread('can read only files whose purpose is batch');
    };
    const request = uploadRequest(exchange.record.model ?? 'files', upload, fields, () => ({ facts: { purpose } }));
    exchange.acceptFree(request, route);
    return { request, route, screen, unscreened: true };
  }

  list(exchange: Exchange): Promise<LocalWork> {
    return Promise.resolve(this.calls.list(exchange, 'file', 10_000));
  }

  async retrieve(exchange: Exchange, id: string): Promise<Work> {
    const row = await this.ownership.own(exchange, 'file', id);
    const after = (answer: Answer): Promise<void> => this.objects.saw(row, snapshotOf(answer)).catch(() => undefined);
    return {
      ...this.calls.about(exchange, row, { method: 'GET', path: pathTo('files', row) }),
      unscreened: true,
      after,
    };
  }

  async content(exchange: Exchange, id: string): Promise<Work> {
    const row = await this.ownership.own(exchange, 'file', id);
    const http = { method: 'GET', path: pathTo('files', row, '/content') } as const;
    return {
      ...this.calls.about(exchange, row, http, { reading: () => ({ as: 'bytes', usage: undefined }) }),
      unscreened: factsOf<FileFacts>(row).results_of === undefined,
      filter: (screen) => new LineScreen(screen, exchange.settings.maxResponseSize),
    };
  }

  async delete(exchange: Exchange, id: string): Promise<Work> {
    const row = await this.ownership.own(exchange, 'file', id);
    const { results_of: batch } = factsOf<FileFacts>(row);
    if (batch !== undefined) await this.jobs.checkBilled(exchange, await this.ownership.own(exchange, 'batch', batch));
    const work = this.calls.about(exchange, row, { method: 'DELETE', path: pathTo('files', row) });
    return { ...work, unscreened: true, after: () => this.objects.markDeleted(row) };
  }

  private async createForBatch(exchange: Exchange, upload: Upload, fields: ByteList): Promise<Work> {
    const { start, end } = upload.files[0] as Upload['files'][number];
    let file = await BatchFile.read(exchange, upload.spool, start, end);
    let guardrails: string[] = [];
    const route = this.intake.permitted(exchange, file);
    const referred = await this.ownership.pinTo(exchange, [...file.references]);
    const screen = async (guard: Guard): Promise<void> => {
      checkRead(referred, guard);
      file = await file.screened(guard);
      guardrails = guard.guardrails.map(({ name }) => name);
    };
    const request = uploadRequest(file.model, upload, fields, (model) => ({
      content: file.for(model),
      facts: { purpose: 'batch', guardrails, batch: { ...file.size, model } },
    }));
    exchange.acceptFree(request, route);
    return { request, route, screen, unscreened: true };
  }

  /** By the model that the request names, or else to the first provider of files among the models that the key may use. */
  private routeFor(exchange: Exchange, upload: Upload): Route {
    const named =
      upload.field('model') ?? queryOf(exchange).get('model') ?? header(exchange.incoming.headers, 'x-sluice-model');
    if (named !== undefined) return this.intake.permitted(exchange, { model: checkModelName(named) });
    const offers = this.config.current.models
      .filter(({ name, aliases, groups }) => exchange.caller.mayUse([name, ...aliases], groups))
      .flatMap(({ targets, guardrails }) => targets.map(({ provider }) => ({ provider, guardrails })))
      .filter(({ provider }) => PRESETS.get(provider.type)?.platform === undefined);
    const offer = offers.find(({ provider }) => provider.type === 'openai' || provider.type === 'azure') ?? offers[0];
    if (offer !== undefined) return this.calls.routeTo(offer.provider, 'files', offer.guardrails, true);
    const message =
      'The gateway cannot tell which provider the file is for. Name a model in the field "model" or the header x-sluice-model.';
    throw invalidRequest('missing_field', message, 'model');
  }
}

function isForBatch(purpose: string): boolean {
  return purpose.toLowerCase().startsWith('batch');
}

function uploadRequest(name: string, upload: Upload, fields: ByteList, prepare: Prepared): ClientRequest {
  return wordless(name, (context, model, platform) => {
    if (platform !== 'openai') throw unsuited('files, which only OpenAI and servers like it keep');
    const { content, facts } = prepare(model);
    return {
      route: 'other',
      http: { method: 'POST', path: '/files', upload: upload.encode(fields, content) },
      body: new ByteList(),
      readAnswer: (body) => readObject(body, context, (id) => context.made('file', id, facts)),
    };
  });
}
