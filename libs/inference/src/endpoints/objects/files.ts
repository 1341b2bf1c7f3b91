import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ByteList, header, invalidRequest, unsupportedByTarget } from '@sluice/core';
import { checkModelName, type ClientRequest } from '@sluice/dialects';
import { GuardrailLineFilter, type RequestGuardrails } from '@sluice/guardrails';
import { Jobs, ProviderObjects, factsOf, pathTo, snapshotOf, type FileFacts } from '@sluice/provider-objects';
import { PRESETS } from '@sluice/providers';
import type { Route } from '@sluice/routing';
import type { Call } from '../../call/call';
import type { ResponseBody } from '../../call/call-response';
import type { LocalRequest, RoutedRequest } from '../../call/routed-request';
import { CodecThread } from '../../thread/codec-thread';
import { queryOf } from '../query';
import { RequestResolver } from '../request-resolver';
import type { Upload } from '../uploads/upload';
import { Uploads } from '../uploads/uploads';
import { BatchFile } from './batch-file';
import { ObjectCalls, readObject, unmeteredRequest } from './object-calls';
import { Ownership, checkFilesWereScanned } from './ownership';

/** Prepares a file for one attempt. Returns its content, if that differs from the upload, and the facts to store about it. */
type Prepared = (model: string) => { content?: Parameters<Upload['encode']>[1]; facts: FileFacts };

/** The routes under `/v1/files`. */
@Injectable()
export class Files {
  constructor(
    private readonly catalog: Catalog,
    private readonly uploads: Uploads,
    private readonly resolver: RequestResolver,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly objects: ProviderObjects,
    private readonly jobs: Jobs,
    private readonly thread: CodecThread,
  ) {}

  async create(call: Call): Promise<RoutedRequest> {
    this.objects.checkReachable();
    const upload = this.uploads.receive(call);
    await upload.firstFile();
    const canForwardEarly =
      !isForBatch(upload.field('purpose') ?? 'batch') && upload.canForwardEarly(this.routeFor(call, upload));
    if (!canForwardEarly) await upload.completed();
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
    if (isForBatch(purpose)) return this.createForBatch(call, upload, fields);
    const route = this.routeFor(call, upload);
    const checkInput = (requestGuardrails: RequestGuardrails): void => {
      if (purpose !== 'vision') requestGuardrails.checkUnread('can read only files whose purpose is batch');
    };
    const request = uploadRequest(call.record.model ?? 'files', upload, fields, () => ({ facts: { purpose } }));
    call.acceptUnmetered(request, route);
    return { request, route, checkInput, createsFile: true, skipsOutputGuardrails: true };
  }

  list(call: Call): Promise<LocalRequest> {
    return Promise.resolve(this.calls.list(call, 'file', 10_000));
  }

  async retrieve(call: Call): Promise<RoutedRequest> {
    const row = await this.ownership.own(call, 'file', call.request.pathId);
    const onSuccess = (body: ResponseBody): Promise<void> =>
      this.objects.updateSnapshot(row, snapshotOf(body)).catch(() => undefined);
    return {
      ...this.calls.forObject(call, row, { method: 'GET', path: pathTo('files', row) }),
      skipsOutputGuardrails: true,
      onSuccess,
    };
  }

  async content(call: Call): Promise<RoutedRequest> {
    const row = await this.ownership.own(call, 'file', call.request.pathId);
    const http = { method: 'GET', path: pathTo('files', row, '/content') } as const;
    return {
      ...this.calls.forObject(call, row, http, { reading: () => ({ as: 'bytes', usage: undefined }) }),
      skipsOutputGuardrails: factsOf<FileFacts>(row).results_of === undefined,
      outputFilter: (scanner) => new GuardrailLineFilter(scanner, call.settings.maxResponseSize),
    };
  }

  async delete(call: Call): Promise<RoutedRequest> {
    const row = await this.ownership.own(call, 'file', call.request.pathId);
    const { results_of: batch } = factsOf<FileFacts>(row);
    if (batch !== undefined) await this.jobs.checkBilled(call, await this.ownership.own(call, 'batch', batch));
    const routed = this.calls.forObject(call, row, { method: 'DELETE', path: pathTo('files', row) });
    return { ...routed, skipsOutputGuardrails: true, onSuccess: () => this.objects.markDeleted(row) };
  }

  private async createForBatch(call: Call, upload: Upload, fields: ByteList): Promise<RoutedRequest> {
    const { start, end } = upload.files[0] as Upload['files'][number];
    let file = await BatchFile.read(call, this.thread.jobsFor(call), upload.spool, start, end);
    let guardrails: string[] = [];
    const route = this.resolver.permitted(call, file);
    const referred = await this.ownership.pinTo(call, [...file.references]);
    const checkInput = async (requestGuardrails: RequestGuardrails): Promise<void> => {
      checkFilesWereScanned(referred, requestGuardrails);
      file = await file.withGuardrailsApplied(requestGuardrails);
      guardrails = requestGuardrails.guardrails.map(({ name }) => name);
    };
    const request = uploadRequest(file.model, upload, fields, (model) => ({
      content: file.withModel(model),
      facts: { purpose: 'batch', guardrails, batch: { ...file.size, model } },
    }));
    call.acceptUnmetered(request, route);
    return { request, route, checkInput, createsFile: true, skipsOutputGuardrails: true };
  }

  /** Routes by the model that the request names, or else to the first provider of files among the key's models. */
  private routeFor(call: Call, upload: Upload): Route {
    const named =
      upload.field('model') ?? queryOf(call.request).get('model') ?? header(call.request.headers, 'x-sluice-model');
    if (named !== undefined) return this.resolver.permitted(call, { model: checkModelName(named) });
    const offers = this.catalog.current.models
      .filter(({ name, aliases, groups }) => call.principal.mayUse([name, ...aliases], groups))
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
  return unmeteredRequest(name, (context, model, platform) => {
    if (platform !== 'openai') throw unsupportedByTarget('files, which only OpenAI and servers like it keep');
    const { content, facts } = prepare(model);
    return {
      route: 'other',
      http: { method: 'POST', path: '/files', upload: upload.encode(fields, content) },
      body: new ByteList(),
      readResponse: (body) => readObject(body, context, (id) => context.made('file', id, facts)),
    };
  });
}
