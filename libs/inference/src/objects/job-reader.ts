import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import {
  ByteList,
  GatewayError,
  NO_USAGE,
  addUsage,
  costOf,
  formatSize,
  malformedAnswer,
  type Usage,
} from '@sluice/core';
import {
  countOf,
  objectOf,
  parseObject,
  readAnyUsage,
  readErrorText,
  readResultUsage,
  textOf,
  type JsonObject,
} from '@sluice/dialects';
import { Providers, type ResponseHead } from '@sluice/providers';
import { silentFor } from '@sluice/streaming';
import type { ObjectRow } from '@sluice/usage';
import { LineSplitter, type Line } from '../uploads/lines';
import { factsOf, type Bill, type JobFacts } from './facts';
import { pathTo } from './object-calls';

const SILENCE_MS = 30_000;
const MAX_ERROR_SIZE = 256 * 1024;

/** Asks providers about the work that they are doing, and what it has cost. */
@Injectable()
export class JobReader {
  constructor(
    private readonly config: ConfigStore,
    private readonly providers: Providers,
  ) {}

  async fetch(row: ObjectRow, collection: string): Promise<{ job: JsonObject; bytes: ByteList }> {
    const { maxResponseSize } = this.config.current.settings;
    const bytes = new ByteList();
    await this.get(row, pathTo(collection, row), (piece) => {
      bytes.push(piece);
      if (bytes.length > maxResponseSize)
        throw malformedAnswer(`is larger than the limit of ${formatSize(maxResponseSize)}`);
    });
    const job = parseObject(bytes.join().toString());
    if (typeof job?.id !== 'string') throw malformedAnswer('has no id');
    return { job, bytes };
  }

  /** For work that has ended. */
  async bill(row: ObjectRow, job: JsonObject): Promise<Bill> {
    const facts = factsOf<JobFacts>(row);
    const results = textOf(job.output_file_id);
    const fromResults = results && (await this.billResults({ ...row, id: results }, facts).catch(unlessGone));
    if (fromResults) return fromResults;
    const usage = readAnyUsage(job);
    // A batch's total is no one request's, so no rate for long prompts can apply to it.
    const price = row.kind === 'batch' && facts.price ? { ...facts.price, longContext: [] } : facts.price;
    if (usage !== undefined) return scaled({ usage, cost: costOf(usage, price) }, facts.factor);
    if (row.kind === 'batch')
      return estimatedBill({ ...facts, times: countOf(objectOf(job.request_counts).completed) });
    // A response that was stopped may still have been billed for its prompt.
    if (job.status === 'failed') return { usage: undefined, cost: undefined };
    return estimatedBill(job.status === 'completed' ? facts : { ...facts, usage: { ...facts.usage, output: 0 } });
  }

  /** Each line is priced by itself, as the provider prices it. */
  private async billResults(file: ObjectRow, facts: JobFacts): Promise<Bill> {
    const splitter = new LineSplitter(this.config.current.settings.maxResponseSize);
    let usage = NO_USAGE;
    let cost: number | undefined = 0;
    const add = (lines: Iterable<Line>): void => {
      for (const { bytes } of lines) {
        const read = readResultUsage(bytes);
        if (read === undefined) continue;
        const used: Usage = read ?? facts.usage;
        const more = costOf(used, facts.price);
        usage = addUsage(usage, used);
        cost = cost === undefined || more === undefined ? undefined : cost + more;
      }
    };
    await this.get(file, pathTo('files', file, '/content'), (piece) => add(splitter.push(piece)));
    add(splitter.end());
    return scaled({ usage, cost }, facts.factor);
  }

  private get({ provider: name }: ObjectRow, path: string, take: (piece: Buffer) => void): Promise<void> {
    const config = this.config.current.providers.find((candidate) => candidate.name === name);
    if (config === undefined) {
      const message = `Its provider, "${name}", is not in the config.`;
      return Promise.reject(
        new GatewayError({ kind: 'misconfigured', status: 502, code: 'provider_removed', message }),
      );
    }
    const provider = this.providers.get(config);
    const refusal = new ByteList();
    let head: ResponseHead;
    let silence: NodeJS.Timeout | undefined;
    return new Promise<void>((resolve, reject) => {
      const giveUp = (error: unknown): void => (call.cancel(), reject(GatewayError.from(error)));
      silence = setTimeout(() => giveUp(silentFor(SILENCE_MS)), SILENCE_MS).unref();
      const call = provider.call(
        {
          route: 'other',
          http: { method: 'GET', path },
          model: '',
          stream: false,
          body: new ByteList(),
          headers: undefined,
        },
        {
          head: (given) => (head = given),
          data(piece) {
            silence?.refresh();
            try {
              if (head.status < 300) take(piece);
              else if (refusal.length < MAX_ERROR_SIZE) refusal.push(piece);
            } catch (error) {
              giveUp(error);
            }
          },
          end() {
            if (head.status < 300) return resolve();
            reject(
              provider.blame({
                status: head.status,
                report: readErrorText(refusal.join().toString()),
                retryAfterMs: undefined,
              }),
            );
          },
          fail: reject,
        },
      );
    }).finally(() => clearTimeout(silence));
  }
}

/** The most that it was expected to cost. */
export function estimatedBill({ usage, times, price, factor }: JobFacts): Bill {
  const each = costOf(usage, price);
  const all = { ...usage, input: usage.input * times, output: usage.output * times, estimated: times > 0 };
  return scaled({ usage: all, cost: each && each * times }, factor);
}

function scaled({ usage, cost }: Bill, factor: number): Bill {
  return { usage, cost: cost && Math.round(cost * factor) };
}

function unlessGone(error: GatewayError): undefined {
  if (error.kind !== 'not_found') throw error;
  return undefined;
}
