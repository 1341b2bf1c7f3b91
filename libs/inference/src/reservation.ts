import { estimatedUsage, type NanoUsd } from '@sluice/core';
import { applyEdits, type ClientRequest } from '@sluice/dialects';
import { destinationOf } from '@sluice/providers';
import type { Target } from '@sluice/routing';
import type { Exchange, Reservation } from './exchange';
import { extraDemandOf } from './extra-body-demand';
import { longestResponse, mostCost } from './most-cost';
import type { Work } from './work';

/** A response with no token cap may reserve this share of what is left of a budget, so that ten can run at once. */
const FAIR_SHARE = 0.1;

/** A response that is cut shorter is of no use, and the request is refused instead. */
const LOWEST_CAP = 256;

/** `left` is what the tightest budget has not spent. Returns `undefined` if the target has no price. */
export function reservationFor(
  exchange: Exchange,
  request: ClientRequest,
  target: Target,
  left: NanoUsd,
): Reservation | undefined {
  const { expected, outputCap, estimatedInputTokens, choices = 1 } = request;
  const extra = extraDemandOf(target);
  const tier = request.serviceTier ?? extra.serviceTier;
  const costOf = (output: number): NanoUsd | undefined =>
    mostCost(
      exchange,
      target,
      estimatedUsage(estimatedInputTokens, Math.min(output * extra.candidates, Number.MAX_SAFE_INTEGER)),
      tier,
    );
  if (outputCap !== undefined && !takesZeroForNoCap(exchange, outputCap, target)) {
    const cost = expected ? mostCost(exchange, target, expected.most ?? expected.usage, tier) : costOf(outputCap);
    return cost === undefined ? undefined : { cost };
  }

  const { rules } = destinationOf(target);
  const longest = (rules.openaiFields ? request.defaultCap : undefined) ?? longestResponse(target);
  const whole = costOf(longest * choices);
  if (whole === undefined) return undefined;
  if (whole <= left * FAIR_SHARE) return { cost: whole };
  const prompt = costOf(0) ?? 0;
  const [perToken, spare] = [(whole - prompt) / longest, left - prompt];
  if (perToken === 0 || whole - prompt <= spare * FAIR_SHARE || dropsCaps(exchange, target)) return { cost: whole };

  const { reservedOutputTokens: usual } = exchange.settings;
  // A provider refuses a cap above the model's limit, so a model whose limit is not known gets only the usual one.
  const fair = rules.maxOutputTokens === undefined ? 0 : (spare * FAIR_SHARE) / perToken;
  const fitting = Math.floor(Math.max(fair, Math.min(usual, spare / perToken), Math.min(usual, LOWEST_CAP)));
  const tokenCap = Math.min(fitting, extra.cap);
  return tokenCap >= longest ? { cost: whole } : { cost: costOf(tokenCap * choices) ?? whole, tokenCap };
}

/** The request with a cap on each choice, in the field that its dialect and this target take. */
export function withTokenCap(
  exchange: Exchange,
  { text }: Work,
  request: ClientRequest,
  target: Target,
  tokenCap: number,
): ClientRequest {
  const field = capField(exchange, target);
  const overrides = new Map([[field, `${tokenCap}`]]);
  const drop = CAP_FIELDS.filter((name) => name !== field);
  const body = request.body && applyEdits(request.body, { defaults: new Map(), overrides, drop });
  return body && text ? text.scan(body) : request;
}

/** Only Anthropic's own API is known to generate nothing for a Messages request with a cap of zero. */
function takesZeroForNoCap({ record }: Exchange, cap: number, target: Target): boolean {
  return cap === 0 && record.endpoint === 'messages' && !destinationOf(target).dialects.includes('messages');
}

const CAP_FIELDS = ['max_tokens', 'max_completion_tokens'];

function capField({ record: { endpoint } }: Exchange, target: Target): string {
  if (endpoint === 'responses') return 'max_output_tokens';
  return endpoint === 'chat' && destinationOf(target).rules.openaiFields ? 'max_completion_tokens' : 'max_tokens';
}

/** The operator has said that the target refuses the field. */
function dropsCaps(exchange: Exchange, target: Target): boolean {
  return target.config.edits?.get(exchange.record.endpoint)?.drop.includes(capField(exchange, target)) ?? false;
}
