import { Injectable } from '@nestjs/common';
import { invalidRequest } from '@sluice/core';
import { OWN_ID, type HttpCall } from '@sluice/dialects';
import { Objects } from '@sluice/usage';
import type { Exchange } from '../exchange';
import type { Work } from '../work';
import { Jobs } from './jobs';
import { ObjectCalls, pathTo, queryOf } from './object-calls';
import { Ownership, missing } from './ownership';

const PASSED = /^(?:include(?:\[\d*\])?|after|before|limit|order)$/;

/** The routes under `/v1/responses/:id`. */
@Injectable()
export class StoredResponses {
  constructor(
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly objects: Objects,
    private readonly jobs: Jobs,
  ) {}

  async call(exchange: Exchange, id: string, method: HttpCall['method'], rest: string): Promise<Work> {
    if (id.includes(OWN_ID))
      throw missing('response', id, undefined, ' It was translated from a provider that keeps no history.');
    const given = queryOf(exchange);
    if ((given.get('stream') ?? 'false') !== 'false')
      throw invalidRequest('unsupported_request', 'A stored response cannot be streamed. Fetch it whole.', 'stream');
    const row = await this.ownership.own(exchange, 'response', id);
    if (method === 'DELETE') await this.jobs.checkBilled(exchange, row);
    const query = new URLSearchParams([...given].filter(([name]) => PASSED.test(name))).toString();
    const work = this.calls.about(exchange, row, { method, path: pathTo('responses', row, rest), query });
    return {
      ...work,
      after: (answer) => (method === 'DELETE' ? this.objects.markDeleted(row) : this.jobs.saw(row, answer)),
    };
  }
}
