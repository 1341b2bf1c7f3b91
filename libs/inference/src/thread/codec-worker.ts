import { parentPort, type MessagePort } from 'node:worker_threads';
import { ByteList, GatewayError, type MessageFromWorker, type MessageToWorker } from '@sluice/core';
import {
  planDetached,
  readDetached,
  runJobHere,
  survey,
  type ContextFacts,
  type JobArgs,
  type JobName,
  type PlanInput,
  type ResponseFormat,
} from '@sluice/dialects';
import { findRepairsIn } from '../attempt/repair/find-repair';
import { pack, type Outcome } from './portable';

const port = parentPort as MessagePort;
let onReply: ((reply: unknown) => void) | undefined;

/** Reads the conversation memory, which the main thread holds. */
function recall(keys: readonly string[]): Promise<(string | undefined)[]> {
  port.postMessage({ question: keys } satisfies MessageFromWorker);
  return new Promise((resolve) => (onReply = resolve as typeof onReply));
}

/** All that `CodecThread` can ask of this thread. */
const TASKS = {
  survey,
  plan: (body: ByteList, input: PlanInput) => planDetached(body, input, recall),
  read: (body: ByteList, format: ResponseFormat, facts: ContextFacts) => readDetached(body, format, facts, recall),
  findRepairs: findRepairsIn,
  job: (body: ByteList, name: JobName, args: unknown[]) => runJobHere(name, ...([body, ...args] as JobArgs<JobName>)),
};

export type Tasks = typeof TASKS;

async function run(bytes: Buffer, [name, ...args]: [keyof Tasks, ...unknown[]]): Promise<void> {
  const task = TASKS[name] as (body: ByteList, ...args: unknown[]) => unknown;
  let outcome: Outcome;
  try {
    outcome = { value: await task(ByteList.of(bytes), ...args) };
  } catch (thrown) {
    outcome = { thrown: GatewayError.from(thrown) };
  }
  const { result, transfers } = pack(outcome, bytes);
  port.postMessage({ result } satisfies MessageFromWorker, transfers);
}

port.on('message', (message: MessageToWorker) => {
  if ('reply' in message) onReply?.(message.reply);
  else void run(Buffer.from(message.bytes.buffer), message.input as [keyof Tasks]);
});
