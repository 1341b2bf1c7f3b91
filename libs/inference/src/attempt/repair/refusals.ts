import { GatewayError, type Endpoint, type ModelRules, type Repair } from '@sluice/core';
import {
  ALLOW_FIELDS_HEADER,
  PARSE_LIMIT,
  isHeavy,
  type CallPlan,
  type ClientRequest,
  type Destination,
  type ErrorReport,
  type Plan,
} from '@sluice/dialects';
import { destinationOf, mayConcernSafety } from '@sluice/providers';
import type { Target } from '@sluice/routing';
import type { Call } from '../../call/call';
import type { ServedBy } from '../../call/response-headers';
import type { CodecThread } from '../../thread/codec-thread';
import { applyRepairs, overridesOperator } from './apply-repairs';
import { findRepairsIn, isKnownRefusal } from './find-repair';
import { traitsOf } from './request-traits';
import { TargetRepairs } from './target-repairs';

const REPAIRED_ENDPOINTS: ReadonlySet<Endpoint> = new Set(['chat', 'responses', 'messages']);

/** A refused request with more bytes or more JSON values than this is not parsed, and so is not repaired. */
const MAX_REPAIRED_SIZE = 16 * 1024 * 1024;
const MAX_REPAIRED_VALUES = 500_000;

/** The attempt behind each refusal that may reach the client after later attempts. */
const refusedAttempts = new WeakMap<GatewayError, ServedBy>();

/** An attempt that its provider refused. */
export interface RefusedAttempt {
  readonly call: Call;
  readonly request: ClientRequest;
  readonly target: Target;
  readonly plan: Plan;
  readonly thread: CodecThread;
  readonly report: ErrorReport | undefined;
}

/** Returns the target's destination, with what it has learned and with this request's own repairs. */
export function repairedDestination(call: Call, request: ClientRequest, target: Target): Destination {
  const destination = destinationOf(target);
  const { learned } = target.health;
  const own = call.repairs?.get(target.id)?.repairs;
  if ((own === undefined && (learned?.isEmpty ?? true)) || !isRepairable(call)) return destination;
  const known = learned?.repairsFor(traitsOf(call, request, destination), call.record.time) ?? [];
  const allowed = known.filter((repair) => !overridesOperator(repair, target.config.rules));
  return applyRepairs(destination, [...allowed, ...(own ?? [])]);
}

/** Returns a provider's 400 or 422 with the `recourse` that the attempt loop has. Any other error is unchanged. */
export async function withRecourse(error: GatewayError, attempt: RefusedAttempt): Promise<GatewayError> {
  const { call, plan, report, target } = attempt;
  const isOverflow = error.kind === 'context_overflow';
  if (!isOverflow && (error.kind !== 'request' || (error.status !== 400 && error.status !== 422))) return error;
  if (call.response.isCommitted || (report !== undefined && mayConcernSafety(report))) return error;
  const isTranslated = isRepairable(call)
    ? plan.route !== call.dialect.name
    : call.record.endpoint === 'embeddings' && destinationOf(target).platform !== 'openai';
  const fields = { ...error, message: error.message };
  const refusal = isOverflow
    ? error
    : new GatewayError({ ...fields, recourse: isTranslated ? 'fall-back' : 'keep-falling-back' });
  if (call.response.servedBy !== undefined) refusedAttempts.set(refusal, call.response.servedBy);
  if (!(await addRepair(refusal, attempt))) return refusal;
  return new GatewayError({ ...fields, kind: 'request', recourse: 'retry-repaired' });
}

/** Makes the response's headers describe the attempt whose refusal the client gets, which may not be the last one. */
export function describeRefusal({ response, record }: Call, error: unknown): void {
  const refused = error instanceof GatewayError ? refusedAttempts.get(error) : undefined;
  if (refused !== undefined) response.servedBy = { ...refused, attempts: record.attempts.length };
}

function isRepairable(call: Call): boolean {
  return REPAIRED_ENDPOINTS.has(call.record.endpoint) && !call.isUnmetered;
}

async function addRepair(refusal: GatewayError, attempt: RefusedAttempt): Promise<boolean> {
  const { call, request, target, plan, report } = attempt;
  if (report === undefined || !('body' in plan) || !isRepairable(call)) return false;
  const destination = repairedDestination(call, request, target);
  // A request that overrides the target's rules can be refused for what no other request would send.
  const overridesRules = call.request.headers[ALLOW_FIELDS_HEADER] !== undefined;
  const candidates = (await repairsFor(attempt, plan, report, destination.rules))
    .filter(({ kind }) => refusal.kind === 'request' || kind === 'context_window')
    .filter((repair) => !overridesOperator(repair, target.config.rules))
    .map((repair) => (overridesRules ? { ...repair, isOneOff: true } : repair));
  if (candidates.length === 0) return false;
  const repairs = call.repairs?.get(target.id) ?? new TargetRepairs(target, traitsOf(call, request, destination));
  (call.repairs ??= new Map()).set(target.id, repairs);
  return repairs.add(candidates, refusal, plan);
}

/** Finds no repairs if the request is too large to parse, or the replica has no memory to spare for that. */
async function repairsFor(
  { call, request: { body }, thread }: RefusedAttempt,
  plan: CallPlan,
  report: ErrorReport,
  rules: ModelRules,
): Promise<Repair[]> {
  if (body === undefined || body.values > MAX_REPAIRED_VALUES || plan.body.length > MAX_REPAIRED_SIZE) return [];
  if (!isKnownRefusal(report, rules)) return [];
  const { capacity } = call;
  capacity.dropWorkingMemory();
  if (capacity.takeWorkingMemory(body.parsedSize, true) !== undefined) return [];
  try {
    return isHeavy(plan.body, PARSE_LIMIT)
      ? await thread.run<'findRepairs'>(call, plan.body, ['findRepairs', plan.headers, report, rules])
      : findRepairsIn(plan.body, plan.headers, report, rules);
  } finally {
    capacity.dropWorkingMemory();
  }
}
