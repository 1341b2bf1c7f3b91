import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import {
  ByteList,
  DAY_MS,
  GatewayError,
  RequestRecord,
  RequestRecords,
  accountOf,
  teamNameOf,
  timeOfRequest,
  totalTokens,
  type Bill,
} from '@sluice/core';
import { parseObject, textOf, type JsonObject } from '@sluice/dialects';
import { Database, repeat } from '@sluice/storage';
import { Ledger, Objects, Reports, Spending, objectRow, type ObjectRow } from '@sluice/usage';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import { DailyLimits } from '../daily-limits';
import { snapshotOf } from '../endpoints/objects/ownership';
import { factsOf, type JobFacts } from './facts';
import { JobReader, estimatedBill } from './job-reader';

const ENDED = /^(?:completed|failed|expired|cancell?ed|incomplete)$/;
const LOOK_FOR_DUE_MS = 5000;
const AT_A_TIME = 50;
/**
 * A job that cannot be read is billed at its estimate, but only once every look has failed for a day, since the bill is
 * final. Unless its provider denies knowing it, the job must also be older than the week that a batch can take.
 */
const FAILING_MS = DAY_MS;
const LONGEST_JOB_MS = 8 * DAY_MS;

const logger = new Logger('jobs');

/** Follows batches and background responses, whether or not their clients do, and bills each once when it has ended. */
@Injectable()
export class Jobs implements OnModuleInit, OnModuleDestroy {
  private readonly following = new Map<string, Promise<boolean>>();
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly config: ConfigStore,
    private readonly database: Database,
    private readonly objects: Objects,
    private readonly reader: JobReader,
    private readonly records: RequestRecords,
    private readonly ledger: Ledger,
    private readonly reports: Reports,
    private readonly spending: Spending,
    private readonly dailyLimits: DailyLimits,
  ) {}

  onModuleInit(): void {
    this.stop = repeat(Math.min(this.config.current.settings.jobPollInterval, LOOK_FOR_DUE_MS), () => this.followDue());
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  /** A client has just been told its state. The files that it names must be that client's before it asks for them. */
  async saw(row: ObjectRow, answer: ResponseBody): Promise<void> {
    const job = answer instanceof ByteList ? parseObject(answer.join().toString()) : undefined;
    if (job === undefined || (row.kind === 'response' && row.due_at === null)) return;
    await this.note(row, job, answer);
    if (row.due_at !== null && ENDED.test(textOf(job.status))) void this.follow(row);
  }

  /** Throws a 409 unless it has been billed or can be now. What is about to be deleted may be the only record of its cost. */
  async checkBilled(exchange: Call, row: ObjectRow): Promise<void> {
    if (row.due_at === null || (await exchange.race(this.follow(row)))) return;
    const message = `The ${row.kind} "${row.id}" has not ended and been billed yet. Cancel it or wait, and then delete.`;
    throw new GatewayError({ kind: 'request', status: 409, code: 'job_not_ended', message, final: true });
  }

  private async followDue(): Promise<void> {
    const { jobPollInterval } = this.config.current.settings;
    const due = this.database.isUp ? await this.objects.due(AT_A_TIME) : [];
    const taken: ObjectRow[] = [];
    for (const row of due) if (await this.objects.postpone(row, jobPollInterval)) taken.push(row);
    // Not waited for, so that a provider which is slow holds up only its own.
    for (const row of taken) void this.follow(row);
  }

  /** Says whether it has been billed. It never rejects, since the next look tries again. */
  private follow(row: ObjectRow): Promise<boolean> {
    const key = `${row.tenant} ${row.id}`;
    const followed =
      this.following.get(key) ??
      this.billIfEnded(row)
        .catch((error: unknown) => {
          logger.warn(`The ${row.kind} ${row.id} could not be followed: ${GatewayError.from(error).message}`);
          return false;
        })
        .finally(() => this.following.delete(key));
    this.following.set(key, followed);
    return followed;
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
    // What was held is let go only when the database has what was spent.
    if ((await this.reports.request(id)) === undefined) return false;
    if (await this.objects.markBilled(row)) await this.dailyLimits.settleJob(row, totalTokens(found.bill.usage));
    await this.spending.reread([accountOf('key', row.key_id), row.tenant]);
    return true;
  }

  private async read(row: ObjectRow, lastTry: boolean): Promise<{ status: string; bill: Bill } | undefined> {
    const { job, bytes } = await this.reader.fetch(row, row.kind === 'batch' ? 'batches' : 'responses');
    const files = await this.note(row, job, bytes);
    const status = textOf(job.status);
    if (!ENDED.test(status)) return undefined;
    for (const file of files) {
      const found = await this.reader.fetch(file, 'files').catch(() => undefined);
      if (found !== undefined) await this.objects.saw(file, snapshotOf(found.bytes));
    }
    return { status, bill: await this.reader.bill(row, job, lastTry) };
  }

  /** Gives the files that a batch has made. */
  private async note(row: ObjectRow, job: JsonObject, answer: ResponseBody): Promise<ObjectRow[]> {
    if (row.kind !== 'batch') return [];
    const facts = { purpose: 'batch_output', results_of: row.id };
    const ids = [job.output_file_id, job.error_file_id].map(textOf).filter(Boolean);
    const files = ids.map((id) => objectRow({ kind: 'file', id, provider: row.provider, facts }, row, null));
    await this.objects.add(files);
    await this.objects.saw(row, snapshotOf(answer));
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
    durationMs: 0,
    ...bill,
    priceVersion: bill.usage && price?.version,
  });
  return record;
}
