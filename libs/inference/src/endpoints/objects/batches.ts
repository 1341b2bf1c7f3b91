import { Injectable } from '@nestjs/common';
import { estimatedUsage, invalidRequest, type Usage } from '@sluice/core';
import { type ClientRequest } from '@sluice/dialects';
import { Jobs, factsOf, pathTo, type FileFacts } from '@sluice/provider-objects';
import { Router } from '@sluice/routing';
import { longestResponse } from '../../admission/max-cost';
import type { Call } from '../../call/call';
import type { LocalRequest, RoutedRequest } from '../../call/routed-request';
import { CodecThread } from '../../thread/codec-thread';
import { RequestResolver } from '../request-resolver';
import { ObjectCalls, readObject, unmeteredRequest } from './object-calls';
import { Ownership, checkFilesWereScanned } from './ownership';

/**
 * OpenAI's limit on `n`. Together with the longest response, it bounds the estimate of a line that asks for more than a
 * provider allows.
 */
const MAX_CHOICES = 128;

/** The routes under `/v1/batches`. */
@Injectable()
export class Batches {
  constructor(
    private readonly resolver: RequestResolver,
    private readonly router: Router,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly jobs: Jobs,
    private readonly thread: CodecThread,
  ) {}

  /** Another key of the team may have uploaded the file, so this key's models and guardrails are checked too. */
  async create(call: Call): Promise<RoutedRequest> {
    const body = await call.readBody();
    call.received(body);
    const file = await this.ownership.own(
      call,
      'file',
      await this.thread.job(call, 'requiredString', body, 'input_file_id'),
      'input_file_id',
    );
    const { batch } = factsOf<FileFacts>(file);
    if (batch === undefined)
      throw invalidRequest('invalid_value', 'That file was not uploaded with the purpose batch.', 'input_file_id');
    const named = this.resolver.permitted(call, file);
    const target = this.router
      .targetsOf(named)
      .find(({ config, model }) => config.provider.name === file.provider && model === batch.model);
    if (target === undefined)
      throw invalidRequest(
        'unknown_provider_state',
        `The model "${file.model}" has changed since that file was uploaded. Upload it again.`,
        'input_file_id',
      );
    const longest = longestResponse(target);
    const perLine = (uncappedLength: number): Usage => {
      const capped = Math.min(batch.output_tokens, batch.lines * MAX_CHOICES * longest);
      const output = capped + Math.min(batch.uncapped, batch.lines * MAX_CHOICES) * uncappedLength;
      return estimatedUsage(Math.ceil(batch.input_tokens / batch.lines), Math.ceil(output / batch.lines));
    };
    const usage = perLine(Math.min(call.settings.reservedOutputTokens, longest));
    const request: ClientRequest = {
      ...unmeteredRequest(file.model, (context) => ({
        route: 'other',
        http: { method: 'POST', path: '/batches' },
        body,
        readResponse: (response) => readObject(response, context, (id) => context.made('batch', id)),
      })),
      isJob: true,
      // The file is at the provider already, so no cap can be added to its lines.
      expected: { usage, most: perLine(longest), times: batch.lines, isBatch: true },
    };
    call.accept(request);
    // There is only one attempt, because a retry could start a second batch that the gateway does not track.
    return {
      request,
      route: this.router.only(named, target),
      checkInput: (requestGuardrails) => checkFilesWereScanned([file], requestGuardrails),
      skipsOutputGuardrails: true,
    };
  }

  list(call: Call): Promise<LocalRequest> {
    return Promise.resolve(this.calls.list(call, 'batch', 20));
  }

  async forward(call: Call, method: 'GET' | 'POST', rest: string): Promise<RoutedRequest> {
    const row = await this.ownership.own(call, 'batch', call.request.pathId);
    const routed = this.calls.forObject(call, row, { method, path: pathTo('batches', row, rest) });
    return { ...routed, skipsOutputGuardrails: true, onSuccess: (body) => this.jobs.noteResponse(row, body) };
  }
}
