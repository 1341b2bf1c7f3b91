import { GatewayError } from '@sluice/core';
import {
  PARSE_LIMIT,
  SCAN_LIMIT,
  isHeavy,
  nameOfScan,
  planAttempt,
  type ClientRequest,
  type Destination,
  type Plan,
} from '@sluice/dialects';
import type { Target } from '@sluice/routing';
import type { Call } from '../call/call';
import type { Scan } from '../call/routed-request';
import type { CodecThread } from '../thread/codec-thread';
import type { CodecContext } from './codec-context';

/** Interrupts a plan that is about to do heavy work on the event loop. It never reaches a client. */
const TOO_HEAVY = GatewayError.from(new Error('The plan must be made on another thread.'));

/** What an attempt is planned from. */
export interface PlanSource {
  readonly call: Call;
  readonly request: ClientRequest;
  /** How `request` was scanned. Absent if it has no JSON body. */
  readonly scan: Scan | undefined;
  readonly context: CodecContext;
  readonly thread: CodecThread;
}

/**
 * Plans an attempt, and reserves working memory if that takes parsing the body. A heavy body is planned on the event
 * loop as long as it only passes through. If the plan turns out to need more, it starts again on the worker thread.
 */
export function planFor(source: PlanSource, destination: Destination, target: Target): Plan | Promise<Plan> {
  const { call, request, scan, context } = source;
  const { body } = request;
  const configured = target.config.rules;
  if (body === undefined) return planAttempt(request, destination, context, configured);
  const reserveMemory = (): void => setWorkingMemory(call, body.parsedSize, true);
  const scanName = scan && isHeavy(body.bytes, PARSE_LIMIT, body.values) ? nameOfScan(scan) : undefined;
  body.beforeParsing = scanName === undefined ? reserveMemory : interrupt;
  if (scanName !== undefined && isHeavy(body.bytes, SCAN_LIMIT, body.values)) body.beforeRescanning = interrupt;
  try {
    return planAttempt(request, destination, context, configured);
  } catch (thrown) {
    if (thrown !== TOO_HEAVY || scanName === undefined) throw thrown;
    return source.thread
      .plan(call, body.bytes, { scanName, destination, configured }, context, reserveMemory)
      .catch((error: unknown) => {
        call.capacity.dropWorkingMemory();
        throw error;
      });
  } finally {
    body.beforeParsing = body.beforeRescanning = undefined;
  }
}

/** Replaces the working memory that an earlier step or attempt held. Throws a 503 if there is no room. */
export function setWorkingMemory({ capacity }: Call, bytes: number, isBrief: boolean): void {
  capacity.dropWorkingMemory();
  const refusal = bytes === 0 ? undefined : capacity.takeWorkingMemory(bytes, isBrief);
  if (refusal !== undefined) throw refusal;
}

function interrupt(): never {
  throw TOO_HEAVY;
}
