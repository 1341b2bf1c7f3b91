import type { ByteList } from '@sluice/core';
import { CLIENT_DIALECTS } from '../client-dialects';
import type { ClientDialectName } from '../destination';
import { readVectors } from '../embeddings/embeddings-batch';
import { BodyHints } from '../json/body-hints';
import { JsonReader } from '../json/json-reader';
import type { LongValues } from '../json/long-values';
import { readBatchLine, readResultIds } from '../passthrough/batch-line';
import { requiredString, withDefaultModel } from '../passthrough/small-body';
import { withPathFields, type PathAction } from '../path-api';
import { asCompaction, expandCompactions } from '../responses/compaction';
import { itemLines, readConversationChange } from '../responses/conversation-body';
import { lastInputItems, readFinishedResponse, withHistory } from '../responses/history-body';
import { itemPage } from '../responses/item-page';
import { traceInput, traceOutput } from '../telemetry/trace-messages';
import { findQuestion } from '../text/find-question';
import { findReferences } from '../text/find-references';
import { hasOutput } from '../text/has-output';
import { responseText, withoutCredentials } from '../text/loggable-text';
import { checkNotTokenised, withSystemPrompt } from '../text/prompt';
import { PARSE_LIMIT, SCAN_LIMIT, type WeightLimit } from './body-weight';
import { readClientEvent } from '../responses/socket/client-event';

/** Work on one body that has no side effects, and whose other arguments and result are plain data or bodies. */
interface BodyJob<Args extends unknown[], Result> {
  /** A heavier body is given to another thread. */
  readonly limit: WeightLimit;
  readonly run: (body: ByteList, ...args: Args) => Result;
}

function job<Args extends unknown[], Result>(
  limit: WeightLimit,
  run: BodyJob<Args, Result>['run'],
): BodyJob<Args, Result> {
  return { limit, run };
}

export const BODY_JOBS = {
  asCompaction: job(PARSE_LIMIT, asCompaction),
  checkNotTokenised: job(SCAN_LIMIT, (body) => checkNotTokenised(body.join())),
  expandCompactions: job(SCAN_LIMIT, expandCompactions),
  findLongValues: job(SCAN_LIMIT, findLongValues),
  findQuestion: job(PARSE_LIMIT, (body) => findQuestion(body.join())),
  findReferences: job(SCAN_LIMIT, (body) => findReferences(body.join())),
  hasOutput: job(PARSE_LIMIT, (body, isStream: boolean) => hasOutput(body.read(String), isStream)),
  itemLines: job(PARSE_LIMIT, itemLines),
  itemPage: job(PARSE_LIMIT, itemPage),
  lastInputItems: job(SCAN_LIMIT, lastInputItems),
  readBatchLine: job(SCAN_LIMIT, (line) => readBatchLine(line.join())),
  readClientEvent: job(SCAN_LIMIT, readClientEvent),
  readConversationChange: job(PARSE_LIMIT, readConversationChange),
  readFinishedResponse: job(PARSE_LIMIT, readFinishedResponse),
  readResultIds: job(PARSE_LIMIT, (line) => readResultIds(line.join())),
  readVectors: job(SCAN_LIMIT, readVectors),
  requiredString: job(SCAN_LIMIT, requiredString),
  responseText: job(PARSE_LIMIT, responseText),
  traceInput: job(PARSE_LIMIT, traceInput),
  traceOutput: job(PARSE_LIMIT, traceOutput),
  withDefaultModel: job(SCAN_LIMIT, withDefaultModel),
  withHistory: job(SCAN_LIMIT, withHistory),
  withPathFields: job(PARSE_LIMIT, (body, dialect: ClientDialectName, action: number, model: string) =>
    withPathFields(body, CLIENT_DIALECTS[dialect].pathApi?.actions[action] as PathAction, model),
  ),
  withSystemPrompt: job(PARSE_LIMIT, withSystemPrompt),
  withoutCredentials: job(SCAN_LIMIT, withoutCredentials),
};

export type JobName = keyof typeof BODY_JOBS;
export type JobArgs<Name extends JobName> = Parameters<(typeof BODY_JOBS)[Name]['run']>;
export type JobResult<Name extends JobName> = ReturnType<(typeof BODY_JOBS)[Name]['run']>;

/** Runs a job for one call. Returns a promise only if the body is heavy, and so goes to another thread. */
export type RunJob = <Name extends JobName>(
  name: Name,
  ...args: JobArgs<Name>
) => JobResult<Name> | Promise<JobResult<Name>>;

/** Runs a job on this thread, however heavy its body is. */
export function runJobHere<Name extends JobName>(name: Name, ...args: JobArgs<Name>): JobResult<Name> {
  return (BODY_JOBS[name].run as unknown as (...args: JobArgs<Name>) => JobResult<Name>)(...args);
}

function findLongValues(body: ByteList): LongValues | undefined {
  const reader = new JsonReader(body.join());
  reader.hints = new BodyHints();
  reader.skipValue();
  return reader.longValues;
}
