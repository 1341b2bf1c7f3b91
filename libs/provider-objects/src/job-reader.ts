import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import {
  ByteList,
  GatewayError,
  billFor,
  formatSize,
  malformedResponse,
  timeOfRequest,
  totalInput,
  type Bill,
  type Price,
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
import { Prices } from '@sluice/pricing';
import { Providers, type ResponseHead } from '@sluice/providers';
import { idleTimeoutError } from '@sluice/streaming';
import { factsOf, type JobFacts } from './facts';
import { JobBill, jobPrice } from './job-bill';
import { LineSplitter, type Line } from './json-lines';
import { pathTo, type ObjectRow } from './object-row';

const IDLE_TIMEOUT_MS = 30_000;
const MAX_ERROR_SIZE = 256 * 1024;

/** Fetches the state of jobs from their providers, and works out what the jobs have cost. */
@Injectable()
export class JobReader {
  constructor(
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly providers: Providers,
    private readonly prices: Prices,
  ) {}

  async fetch(row: ObjectRow, collection: string): Promise<{ job: JsonObject; bytes: ByteList }> {
    const { maxResponseSize } = this.config.current.settings;
    const bytes = new ByteList();
    await this.get(row, pathTo(collection, row), (piece) => {
      bytes.push(piece);
      if (bytes.length > maxResponseSize)
        throw malformedResponse(`is larger than the limit of ${formatSize(maxResponseSize)}`);
    });
    const job = parseObject(bytes.join().toString());
    if (typeof job?.id !== 'string') throw malformedResponse('has no id');
    return { job, bytes };
  }

  /** Returns the bill of a job that has ended. Rejects if a batch's results cannot be read, except on the `lastTry`. */
  async bill(row: ObjectRow, job: JsonObject, lastTry: boolean): Promise<Bill> {
    const facts = factsOf<JobFacts>(row);
    const price = jobPrice(facts, row.kind === 'batch');
    const results = textOf(job.output_file_id);
    const reading = results ? this.billResults({ ...row, id: results }, facts, price) : undefined;
    const fromResults = await (lastTry ? reading?.catch(() => undefined) : reading);
    if (fromResults) return fromResults;
    return row.kind === 'batch' ? this.billTotals(row, job, facts, price) : this.billResponse(row, job, facts, price);
  }

  private billResponse(row: ObjectRow, job: JsonObject, facts: JobFacts, price: Price | undefined): Bill {
    // A response that was stopped may still have been billed for its prompt.
    const estimate = job.status === 'completed' ? facts.usage : { ...facts.usage, output: 0 };
    const usage = readAnyUsage(job, job.status === 'failed' ? undefined : estimate);
    if (usage === undefined) return { usage, cost: undefined };
    // An estimate that shows no tier is billed at the one that the request asked for.
    const bill = this.newBill(row, usage.estimated ? facts.price : price);
    bill.add(usage);
    return bill.total;
  }

  /** Bills a batch that has no readable results. The totals span many requests, so no long-context rate applies. */
  private billTotals(row: ObjectRow, job: JsonObject, facts: JobFacts, price: Price | undefined): Bill {
    const usage = readAnyUsage(job);
    const completed = countOf(objectOf(job.request_counts).completed);
    if (usage === undefined) return estimatedBill({ ...facts, times: completed });
    const estimated = price?.longContext.some(({ above }) => totalInput(usage) > above) ?? false;
    const bill = this.newBill(row, price && { ...price, longContext: [] });
    bill.add({ ...usage, estimated, requests: completed || undefined });
    return bill.total;
  }

  private async billResults(file: ObjectRow, facts: JobFacts, price: Price | undefined): Promise<Bill> {
    const splitter = new LineSplitter(this.config.current.settings.maxResponseSize);
    const bill = this.newBill(file, price);
    const add = (lines: Iterable<Line>): void => {
      for (const { bytes } of lines) {
        const usage = readResultUsage(bytes, facts.usage);
        if (usage !== undefined) bill.add(usage);
      }
    };
    await this.get(file, pathTo('files', file, '/content'), (piece) => add(splitter.push(piece)));
    add(splitter.end());
    return bill.total;
  }

  private newBill({ kind, provider: name, request_id }: ObjectRow, price: Price | undefined): JobBill {
    const provider = this.catalog.current.providers.find((candidate) => candidate.name === name);
    const time = timeOfRequest(request_id);
    return new JobBill(price, kind === 'batch', (model) => provider && this.prices.listed(provider, model, time));
  }

  private get({ provider: name }: ObjectRow, path: string, take: (piece: Buffer) => void): Promise<void> {
    const config = this.catalog.current.providers.find((candidate) => candidate.name === name);
    if (config === undefined) {
      const message = `The job's provider, "${name}", is not in the config.`;
      return Promise.reject(
        new GatewayError({ kind: 'misconfigured', status: 502, code: 'provider_removed', message }),
      );
    }
    const provider = this.providers.get(config);
    const errorBody = new ByteList();
    let head: ResponseHead;
    let idleTimer: NodeJS.Timeout | undefined;
    return new Promise<void>((resolve, reject) => {
      const abort = (error: unknown): void => (call.cancel(), reject(GatewayError.from(error)));
      idleTimer = setTimeout(() => abort(idleTimeoutError(IDLE_TIMEOUT_MS)), IDLE_TIMEOUT_MS).unref();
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
            idleTimer?.refresh();
            try {
              if (head.status < 300) take(piece);
              else if (errorBody.length < MAX_ERROR_SIZE) errorBody.push(piece);
            } catch (error) {
              abort(error);
            }
          },
          end() {
            if (head.status < 300) return resolve();
            reject(
              provider.classifyFailure({
                status: head.status,
                report: readErrorText(errorBody.join().toString()),
                retryAfterMs: undefined,
              }),
            );
          },
          fail: reject,
        },
      );
    }).finally(() => clearTimeout(idleTimer));
  }
}

/** Returns a bill for the most that the job was expected to cost. */
export function estimatedBill({ usage, times, price, factor }: JobFacts): Bill {
  const { cost, partialCost } = billFor(usage, price);
  const scaled = (each: number | undefined): number | undefined => each && Math.round(each * times * factor);
  const all = { ...usage, input: usage.input * times, output: usage.output * times, estimated: times > 0 };
  return { usage: all, cost: scaled(cost), partialCost: scaled(partialCost) };
}
