import { Injectable } from '@nestjs/common';
import { estimatedUsage, invalidRequest, type Usage } from '@sluice/core';
import { requiredString, type ClientRequest } from '@sluice/dialects';
import { Router } from '@sluice/routing';
import type { Exchange } from '../exchange';
import { Intake } from '../intake';
import { longestResponse } from '../most-cost';
import type { LocalWork, Work } from '../work';
import { factsOf, type FileFacts } from './facts';
import { Jobs } from './jobs';
import { ObjectCalls, pathTo, readObject, wordless } from './object-calls';
import { Ownership, checkRead } from './ownership';

/** OpenAI's limit on `n`. With the longest response, it bounds the estimate of a line that asks for the impossible. */
const MOST_CHOICES = 128;

/** The routes under `/v1/batches`. */
@Injectable()
export class Batches {
  constructor(
    private readonly intake: Intake,
    private readonly router: Router,
    private readonly calls: ObjectCalls,
    private readonly ownership: Ownership,
    private readonly jobs: Jobs,
  ) {}

  /** Another key of the team may have uploaded the file, so this one's models and guardrails are checked too. */
  async create(exchange: Exchange): Promise<Work> {
    const body = await exchange.readBody();
    exchange.received(body);
    const file = await this.ownership.own(exchange, 'file', requiredString(body, 'input_file_id'), 'input_file_id');
    const { batch } = factsOf<FileFacts>(file);
    if (batch === undefined)
      throw invalidRequest('invalid_value', 'That file was not uploaded with the purpose batch.', 'input_file_id');
    const named = this.intake.permitted(exchange, file);
    const target = this.router
      .chain(named)
      .flatMap(({ targets }) => targets)
      .find(({ config, model }) => config.provider.name === file.provider && model === batch.model);
    if (target === undefined)
      throw invalidRequest(
        'unknown_provider_state',
        `The model "${file.model}" has changed since that file was uploaded. Upload it again.`,
        'input_file_id',
      );
    const longest = longestResponse(target);
    const perLine = (uncappedLength: number): Usage => {
      const capped = Math.min(batch.output_tokens, batch.lines * MOST_CHOICES * longest);
      const output = capped + Math.min(batch.uncapped, batch.lines * MOST_CHOICES) * uncappedLength;
      return estimatedUsage(Math.ceil(batch.input_tokens / batch.lines), Math.ceil(output / batch.lines));
    };
    const usage = perLine(Math.min(exchange.settings.reservedOutputTokens, longest));
    const request: ClientRequest = {
      ...wordless(file.model, (context) => ({
        route: 'other',
        http: { method: 'POST', path: '/batches' },
        body,
        readAnswer: (answer) => readObject(answer, context, (id) => context.made('batch', id)),
      })),
      isJob: true,
      // The file is at the provider already, so no cap can be added to its lines.
      expected: { usage, most: perLine(longest), times: batch.lines, isBatch: true },
    };
    exchange.accept(request);
    // A second try could start a second batch, which nobody would know of.
    return {
      request,
      route: this.router.only(named, target),
      screen: (guard) => checkRead([file], guard),
      unscreened: true,
    };
  }

  list(exchange: Exchange): Promise<LocalWork> {
    return Promise.resolve(this.calls.list(exchange, 'batch', 20));
  }

  async call(exchange: Exchange, id: string, method: 'GET' | 'POST', rest: string): Promise<Work> {
    const row = await this.ownership.own(exchange, 'batch', id);
    const work = this.calls.about(exchange, row, { method, path: pathTo('batches', row, rest) });
    return { ...work, unscreened: true, after: (answer) => this.jobs.saw(row, answer) };
  }
}
