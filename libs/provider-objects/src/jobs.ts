import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DailyLimits, Spending, holdersOfJob } from '@sluice/budgets';
import { ConfigStore } from '@sluice/config';
import {
  ByteList,
  DAY_MS,
  GatewayError,
  RequestRecord,
  RequestRecords,
  teamNameOf,
  timeOfRequest,
  totalTokens,
  type Bill,
} from '@sluice/core';
import { parseObject, textOf, type JsonObject } from '@sluice/dialects';
import { Ledger, Reports } from '@sluice/ledger';
import { Database, repeat } from '@sluice/storage';
import { factsOf, type JobFacts } from './facts';
import { JobReader, estimatedBill } from './job-reader';
import { objectRow, snapshotOf, type ObjectRow } from './object-row';
import { ObjectsRepository } from './objects.repository';

const ENDED = /^(?:completed|failed|expired|cancell?ed|incomplete)$/;
const CHECK_DUE_MS = 5000;
const MAX_POLLS_PER_CHECK = 50;
/**
 * A job that cannot be read is billed at its estimate, but only after every poll has failed for a day, since the bill
 * is final. Unless its provider denies knowing it, the job must also be older than the week that a batch can take.
 */
const FAILING_MS = DAY_MS;
const LONGEST_JOB_MS = 8 * DAY_MS;

/** A client's call. `race` stops waiting for the work if the call is aborted. */
interface Abortable {
  race<T>(work: Promise<T>): Promise<T>;
}

const logger = new Logger('jobs');

/** Polls jobs (batches and background responses), whether or not their clients do, and bills each once it ends. */
@Injectable()
export class Jobs implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly polling = new Map<string, Promise<boolean>>();
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly config: ConfigStore,
    private readonly database: Database,
    private readonly objects: ObjectsRepository,
    private readonly reader: JobReader,
    private readonly records: RequestRecords,
    private readonly ledger: Ledger,
    private readonly reports: Reports,
    private readonly spending: Spending,
    private readonly dailyLimits: DailyLimits,
  ) {}

  onApplicationBootstrap(): void {
    this.stop = repeat(Math.min(this.config.current.settings.jobPollInterval, CHECK_DUE_MS), () => this.pollDue());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /**
   * Records a job's state from a response that is going to a client. The files that the response names must belong to
   * that client before it asks for them.
   */
  async noteResponse(row: ObjectRow, response: ByteList | string): Promise<void> {
    const job = response instanceof ByteList ? parseObject(response.join().toString()) : undefined;
    if (job === undefined || (row.kind === 'response' && row.due_at === null)) return;
    await this.storeBatchState(row, job, response);
    if (row.due_at !== null && ENDED.test(textOf(job.status))) void this.poll(row);
  }

  /** Throws a 409 unless the job is billed or can be now, since a deletion may remove the only record of its cost. */
  async checkBilled(call: Abortable, row: ObjectRow): Promise<void> {
    if (row.due_at === null || (await call.race(this.poll(row)))) return;
    const message = `The ${row.kind} "${row.id}" has not ended and been billed yet. Cancel it or wait, and then delete.`;
    throw new GatewayError({ kind: 'request', status: 409, code: 'job_not_ended', message, final: true });
  }

  private async pollDue(): Promise<void> {
    const { jobPollInterval } = this.config.current.settings;
    const due = this.database.isUp ? await this.objects.due(MAX_POLLS_PER_CHECK) : [];
    const taken: ObjectRow[] = [];
    for (const row of due) if (await this.objects.postpone(row, jobPollInterval)) taken.push(row);
    // The polls are not awaited, so that a slow provider holds up only its own jobs.
    for (const row of taken) void this.poll(row);
  }

  /** Returns true if the job is now billed. The promise never rejects, since the next poll tries again. */
  private poll(row: ObjectRow): Promise<boolean> {
    const key = `${row.tenant} ${row.id}`;
    const polled =
      this.polling.get(key) ??
      this.billIfEnded(row)
        .catch((error: unknown) => {
          logger.warn(`The ${row.kind} ${row.id} could not be polled: ${GatewayError.from(error).message}`);
          return false;
        })
        .finally(() => this.polling.delete(key));
    this.polling.set(key, polled);
    return polled;
  }

  private async billIfEnded(row: ObjectRow): Promise<boolean> {
    const hasLongFailed = row.missing_since !== null && Date.now() - row.missing_since >= FAILING_MS;
    let found: { status: string; bill: Bill } | undefined;
    try {
      found = await this.read(row, hasLongFailed);
      if (row.missing_since !== null && found === undefined) await this.objects.setMissingSince(row, null);
    } catch (thrown) {
      const { kind } = GatewayError.from(thrown);
      if (kind === 'gateway') throw thrown;
      if (row.missing_since === null) await this.objects.setMissingSince(row, Date.now());
      if (!hasLongFailed || (kind !== 'not_found' && Date.now() - timeOfRequest(row.request_id) < LONGEST_JOB_MS))
        throw thrown;
      found = { status: 'lost', bill: estimatedBill(factsOf(row)) };
    }
    if (found === undefined) return false;
    const id = await this.objects.billId(row);
    if ((await this.reports.request(id)) === undefined) {
      this.records.emit(toRecord(row, id, found.status, found.bill));
      this.ledger.commit();
    }
    // The hold is released only after the database has the spend.
    if ((await this.reports.request(id)) === undefined) return false;
    if (await this.objects.markBilled(row)) await this.dailyLimits.settleJob(row, totalTokens(found.bill.usage));
    await this.spending.reread(holdersOfJob(row));
    return true;
  }

  private async read(row: ObjectRow, lastTry: boolean): Promise<{ status: string; bill: Bill } | undefined> {
    const { job, bytes } = await this.reader.fetch(row, row.kind === 'batch' ? 'batches' : 'responses');
    const files = await this.storeBatchState(row, job, bytes);
    const status = textOf(job.status);
    if (!ENDED.test(status)) return undefined;
    for (const file of files) {
      const found = await this.reader.fetch(file, 'files').catch(() => undefined);
      if (found !== undefined) await this.objects.updateSnapshot(file, snapshotOf(found.bytes));
    }
    return { status, bill: await this.reader.bill(row, job, lastTry) };
  }

  /** Stores a batch's snapshot and the files that it has created, and returns those files. */
  private async storeBatchState(row: ObjectRow, job: JsonObject, response: ByteList | string): Promise<ObjectRow[]> {
    if (row.kind !== 'batch') return [];
    const facts = { purpose: 'batch_output', results_of: row.id };
    const ids = [job.output_file_id, job.error_file_id].map(textOf).filter(Boolean);
    const files = ids.map((id) => objectRow({ kind: 'file', id, provider: row.provider, facts }, row, null));
    await this.objects.insert(files);
    await this.objects.updateSnapshot(row, snapshotOf(response));
    return files;
  }
}

function toRecord(row: ObjectRow, id: string, status: string, bill: Bill): RequestRecord {
  const facts = factsOf<JobFacts>(row);
  const record = new RequestRecord('job', undefined, timeOfRequest(id), id);
  const { model, target, price } = facts;
  Object.assign(record, {
    keyId: row.key_id,
    team: row.team === null ? undefined : teamNameOf(row.team),
    teamId: row.team ?? undefined,
    userId: row.user_id ?? undefined,
    model: row.model,
    admitted: true,
    status: 200,
  });
  Object.assign(record, { configuredModel: facts.configured_model, endUser: facts.end_user, tags: facts.tags });
  if (status !== 'completed' && status !== 'incomplete') {
    const kind = status.startsWith('cancel') ? 'cancelled' : 'provider';
    record.error = new GatewayError({
      kind,
      status: 200,
      code: `job_${status}`,
      message: `The ${row.kind} ended as ${status}.`,
    });
  }
  record.note({ parent_id: row.request_id });
  record.addAttempt({
    provider: row.provider,
    target,
    model,
    outcome: record.error?.kind ?? 'ok',
    status: undefined,
    errorCode: undefined,
    providerRequestId: row.id,
    chargedTo: facts.charged_to,
    durationMs: 0,
    ...bill,
    priceVersion: bill.usage && price?.version,
  });
  return record;
}
