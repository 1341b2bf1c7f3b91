import { GatewayError, type Endpoint } from '@sluice/core';
import {
  ALLOW_FIELDS_HEADER,
  parseObject,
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
import { applyRepairs, overridesOperator } from './apply-repairs';
import { findRepairs } from './find-repair';
import { traitsOf } from './request-traits';
import { SentRequest } from './sent-request';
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
export function withRecourse(error: GatewayError, attempt: RefusedAttempt): GatewayError {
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
  if (!addRepair(refusal, attempt)) return refusal;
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

function addRepair(refusal: GatewayError, { call, request, target, plan, report }: RefusedAttempt): boolean {
  if (report === undefined || !('body' in plan) || !isRepairable(call)) return false;
  const destination = repairedDestination(call, request, target);
  // A request that overrides the target's rules can be refused for what no other request would send.
  const overridesRules = call.request.headers[ALLOW_FIELDS_HEADER] !== undefined;
  const candidates = findRepairs(report, destination.rules, () => readSent(call, request, plan))
    .filter(({ kind }) => refusal.kind === 'request' || kind === 'context_window')
    .filter((repair) => !overridesOperator(repair, target.config.rules))
    .map((repair) => (overridesRules ? { ...repair, isOneOff: true } : repair));
  if (candidates.length === 0) return false;
  const repairs = call.repairs?.get(target.id) ?? new TargetRepairs(target, traitsOf(call, request, destination));
  (call.repairs ??= new Map()).set(target.id, repairs);
  return repairs.add(candidates, refusal, plan);
}

/** Returns `undefined` if the request is too large to parse, or the replica has no memory to spare for that. */
function readSent({ capacity }: Call, { body }: ClientRequest, plan: CallPlan): SentRequest | undefined {
  if (body === undefined || body.values > MAX_REPAIRED_VALUES || plan.body.length > MAX_REPAIRED_SIZE) return undefined;
  capacity.dropWorkingMemory();
  if (capacity.takeWorkingMemory(body.parsedSize, true) !== undefined) return undefined;
  const sent = parseObject(plan.body.read((bytes) => bytes.toString()));
  capacity.dropWorkingMemory();
  return sent && new SentRequest(sent, plan.headers);
}
