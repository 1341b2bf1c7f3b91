import { type ByteList, estimatedUsage, type BudgetBalance, type NanoUsd } from '@sluice/core';
import { applyTokenCap, bodyDialectOf, type ClientRequest } from '@sluice/dialects';
import { destinationOf } from '@sluice/providers';
import type { Target } from '@sluice/routing';
import type { Call } from '../call/call';
import type { AttemptReservation } from '../call/reservation';
import { extraDemandOf } from './extra-body-demand';
import { highestUsefulCap, longestResponse, maxCost } from './max-cost';

/** A request with no token cap may reserve this share of a budget's remaining balance, so that ten can run at once. */
const FAIR_SHARE = 0.1;

/** A response shorter than this is of no use, so a request that cannot afford this many tokens is refused. */
const LOWEST_CAP = 256;

/** Returns what the ledger says is left of the tightest of these budgets. */
export function leftOf(balances: readonly BudgetBalance[]): NanoUsd {
  let left = Infinity;
  for (const { limit, spent, correction, held } of balances) left = Math.min(left, limit - spent - correction - held);
  return left;
}

/** Sizes an attempt's reservation, given what is `left` of the tightest budget. Returns `undefined` with no price. */
export function reservationFor(
  call: Call,
  request: ClientRequest,
  target: Target,
  left: NanoUsd,
): AttemptReservation | undefined {
  const { expected, outputCap, estimatedInputTokens, choices = 1 } = request;
  const extra = extraDemandOf(target);
  const tier = request.serviceTier ?? extra.serviceTier;
  const costOf = (output: number): NanoUsd | undefined =>
    maxCost(
      call,
      target,
      estimatedUsage(estimatedInputTokens, Math.min(output * extra.candidates, Number.MAX_SAFE_INTEGER)),
      tier,
    );
  if (outputCap !== undefined && !takesZeroForNoCap(call, outputCap, target)) {
    const cost = expected
      ? maxCost(call, target, expected.most ?? expected.usage, tier)
      : costOf(Math.min(outputCap, highestUsefulCap(target) * choices));
    return cost === undefined ? undefined : { cost };
  }

  const { rules } = destinationOf(target);
  const longest = (rules.openaiFields ? request.defaultCap : undefined) ?? longestResponse(target);
  const whole = costOf(longest * choices);
  if (whole === undefined) return undefined;
  if (whole <= left * FAIR_SHARE) return { cost: whole };
  const prompt = costOf(0) ?? 0;
  const [perToken, spare] = [(whole - prompt) / longest, left - prompt];
  if (perToken === 0 || whole - prompt <= spare * FAIR_SHARE || dropsCaps(call, target)) return { cost: whole };

  const { reservedOutputTokens: usual } = call.settings;
  // A provider refuses a cap above the model's limit, so a model with an unknown limit gets at most the usual cap.
  const fair = rules.maxOutputTokens === undefined ? 0 : (spare * FAIR_SHARE) / perToken;
  const fitting = Math.floor(Math.max(fair, Math.min(usual, spare / perToken), Math.min(usual, LOWEST_CAP)));
  const tokenCap = Math.min(fitting, extra.cap);
  return tokenCap >= longest ? { cost: whole } : { cost: costOf(tokenCap * choices) ?? whole, tokenCap };
}

/** Returns the request with a token cap on each choice, in the field that its dialect and this target take. */
export function withTokenCap(
  call: Call,
  { body }: ClientRequest,
  target: Target,
  tokenCap: number,
): ByteList | undefined {
  return body && applyTokenCap(body, capField(call, target), tokenCap);
}

/** Only Anthropic's own API is known to generate nothing for a Messages request with a cap of zero. */
function takesZeroForNoCap({ dialect }: Call, cap: number, target: Target): boolean {
  return cap === 0 && dialect.allowsZeroCap && !destinationOf(target).dialects.includes(dialect.name);
}

function capField({ record }: Call, target: Target): string {
  return bodyDialectOf(record.endpoint)?.tokenCapField(destinationOf(target)) ?? 'max_tokens';
}

/** True if the operator has configured the target to drop the token cap's field. */
function dropsCaps(call: Call, target: Target): boolean {
  return target.config.edits?.get(call.record.endpoint)?.drop.includes(capField(call, target)) ?? false;
}
