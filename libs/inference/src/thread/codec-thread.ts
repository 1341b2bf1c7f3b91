import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { JobThread, type ByteList, type GatewayError, type PendingJob, type ThreadJob } from '@sluice/core';
import {
  BODY_JOBS,
  SCAN_LIMIT,
  adoptSurvey,
  applyEffect,
  attachPlan,
  contextFactsOf,
  isHeavy,
  nameOfScan,
  runJobHere,
  type AttemptContext,
  type ClientRequest,
  type JobArgs,
  type JobName,
  type JobResult,
  type ParsedResponse,
  type Plan,
  type PlanInput,
  type ResponseFormat,
  type RunJob,
} from '@sluice/dialects';
import type { Call } from '../call/call';
import type { Scan } from '../call/routed-request';
import type { Tasks } from './codec-worker';
import { unpack } from './portable';

/** The worker is stopped after this long without work, which frees the heap that the last large body took. */
const IDLE_MS = 10_000;

/** The number of a response's effects, or of keys to recall, that are handled between two turns of the event loop. */
const STEP = 2000;

type Task<Name extends keyof Tasks> =
  Parameters<Tasks[Name]> extends [ByteList, ...infer Args] ? [Name, ...Args] : never;
type TaskResult<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

interface TaskOptions extends Pick<ThreadJob, 'onStart' | 'onQuestion'> {
  /** True if the task runs to its end even if the call is aborted. */
  readonly outlivesAbort?: boolean;
}

/**
 * Does the work on heavy bodies on a worker thread, so that no request holds up the others. The thread handles one body
 * at a time, as the event loop would. An ordinary body costs one comparison of its length.
 */
@Injectable()
export class CodecThread implements OnApplicationShutdown {
  private readonly thread = new JobThread(join(__dirname, 'codec-worker.js'), IDLE_MS);

  /** Returns a promise if the body is heavy. Once that resolves, scanning the body is cheap. */
  prepareScan(call: Call, body: ByteList, scan: Scan): Promise<void> | undefined {
    const name = isHeavy(body, SCAN_LIMIT) ? nameOfScan(scan) : undefined;
    if (name === undefined) return undefined;
    return this.run<'survey'>(call, body, ['survey', name]).then((surveyed) => adoptSurvey(body, surveyed));
  }

  scan(call: Call, body: ByteList, scan: Scan): ClientRequest | Promise<ClientRequest> {
    return this.prepareScan(call, body, scan)?.then(() => scan(body)) ?? scan(body);
  }

  /** Plans an attempt. `reserveMemory` is called when the work starts, and may throw. */
  async plan(
    call: Call,
    body: ByteList,
    input: Omit<PlanInput, 'context'>,
    context: AttemptContext,
    reserveMemory: () => void,
  ): Promise<Plan> {
    const onQuestion = async (question: unknown): Promise<unknown> => {
      const keys = question as string[];
      const found: (string | undefined)[][] = [];
      for (let at = 0; at < keys.length; at += STEP) {
        if (at > 0) await nextTurn();
        found.push(await context.memory.recall(keys.slice(at, at + STEP)));
      }
      return found.flat();
    };
    const task: Task<'plan'> = ['plan', { ...input, context: contextFactsOf(context) }];
    return attachPlan(
      await this.run<'plan'>(call, body, task, { onStart: reserveMemory, onQuestion }),
      input.destination,
      context,
    );
  }

  /** Reads a non-streaming response. An abort does not stop this, because the response's usage has to be billed. */
  async read(call: Call, body: ByteList, format: ResponseFormat, context: AttemptContext): Promise<ParsedResponse> {
    const response = await this.run<'read'>(call, body, ['read', format, contextFactsOf(context)], {
      outlivesAbort: true,
    });
    for (const [i, effect] of response.effects.entries()) {
      applyEffect(effect, context);
      if (i % STEP === STEP - 1) await nextTurn();
    }
    const { report, usage } = response;
    return report === undefined ? response : { failure: context.classifyError(report), usage };
  }

  /** Runs one of the dialects' jobs: on the worker if its body is heavy, and otherwise at once. */
  job<Name extends JobName>(
    call: Call,
    name: Name,
    ...args: JobArgs<Name>
  ): JobResult<Name> | Promise<JobResult<Name>> {
    const [body, ...rest] = args as [ByteList, ...unknown[]];
    if (!isHeavy(body, BODY_JOBS[name].limit)) return runJobHere(name, ...args);
    return this.run<'job'>(call, body, ['job', name, rest]) as Promise<JobResult<Name>>;
  }

  jobsFor(call: Call): RunJob {
    return (name, ...args) => this.job(call, name, ...args);
  }

  /** Runs a task on the worker. Rejects as soon as the call is aborted. */
  async run<Name extends keyof Tasks>(
    call: Call,
    body: ByteList,
    input: Task<Name>,
    options: TaskOptions = {},
  ): Promise<TaskResult<Name>> {
    const pending: PendingJob<unknown> = this.thread.run({ ...options, lane: call.principal.queueLane, body, input });
    try {
      const result = await (options.outlivesAbort ? pending.result : call.cancellation.race(pending.result));
      return unpack(result, body) as TaskResult<Name>;
    } catch (error) {
      pending.abort(error as GatewayError);
      throw error;
    }
  }

  onApplicationShutdown(): void {
    this.thread.stop();
  }
}
