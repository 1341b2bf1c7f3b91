import { Injectable } from '@nestjs/common';
import { invalidRequest } from '@sluice/core';
import { GATEWAY_ID_MARKER, type HttpCall } from '@sluice/dialects';
import { Jobs, ProviderObjects, pathTo } from '@sluice/provider-objects';
import type { Call } from '../../call/call';
import type { LocalRequest, RoutedRequest } from '../../call/routed-request';
import { KeptResponses } from '../../history/kept-responses';
import { queryOf } from '../query';
import { ObjectCalls } from './object-calls';
import { Ownership } from './ownership';

const FORWARDED_PARAMETERS = /^(?:include(?:\[\d*\])?|after|before|limit|order)$/;

/** The routes under `/v1/responses/:id`. */
@Injectable()
export class StoredResponses {
  constructor(
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly objects: ProviderObjects,
    private readonly jobs: Jobs,
    private readonly kept: KeptResponses,
  ) {}

  async forward(call: Call, method: HttpCall['method'], rest: string): Promise<RoutedRequest | LocalRequest> {
    const id = call.request.pathId;
    const given = queryOf(call.request);
    if ((given.get('stream') ?? 'false') !== 'false')
      throw invalidRequest(
        'unsupported_request',
        'A stored response cannot be streamed. Fetch it without "stream".',
        'stream',
      );
    if (id.includes(GATEWAY_ID_MARKER)) return this.kept.resolve(call, method, rest);
    const row = await this.ownership.own(call, 'response', id);
    if (method === 'DELETE') {
      await this.jobs.checkBilled(call, row);
      await this.kept.forget(call);
    }
    const query = new URLSearchParams([...given].filter(([name]) => FORWARDED_PARAMETERS.test(name))).toString();
    const routed = this.calls.forObject(call, row, { method, path: pathTo('responses', row, rest), query });
    return {
      ...routed,
      onSuccess: (body) => (method === 'DELETE' ? this.objects.markDeleted(row) : this.jobs.noteResponse(row, body)),
    };
  }
}
