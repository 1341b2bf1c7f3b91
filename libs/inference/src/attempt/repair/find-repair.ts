import type { ByteList, ModelRules, Repair } from '@sluice/core';
import { parseObject, type ErrorReport } from '@sluice/dialects';
import { repairField } from './field-repairs';
import { SentRequest } from './sent-request';
import { WORDINGS } from './wordings';

const MAX_MESSAGE_LENGTH = 2000;

/** Matches a refusal of a combination of settings, each of which the target may accept alone. */
const COMBINATION =
  /\b(?:when|while|unless|together|combination|(?:thinking|reasoning|json) mode does)\b|\b(?:with|without|(?<!only works )in) \W?(?:extended |function )?(?:thinking|reasoning|tool|stream|response_format|logprobs|image)/i;

/**
 * Returns the repairs that a provider's refusal calls for, the likeliest first. `readSent` is costly, and is called
 * only for a refusal in a known wording.
 */
export function findRepairs(report: ErrorReport, rules: ModelRules, readSent: () => SentRequest | undefined): Repair[] {
  const message = report.message.slice(0, MAX_MESSAGE_LENGTH);
  const matches = WORDINGS.flatMap(({ pattern, repair }) => {
    const match = `${message}\n${report.code ?? ''}`.matchAll(pattern).next().value;
    return match === undefined ? [] : [{ match, repair }];
  });
  const param = /^(?:unsupported|unknown)_parameter$/.test(report.code ?? '') ? report.param : undefined;
  const sent = matches.length > 0 || param !== undefined ? readSent() : undefined;
  if (sent === undefined) return [];

  const repairs = matches.flatMap(({ match, repair: repairFor }) => {
    const repair = repairFor({ named: match[1] ?? '', message, sent, rules });
    const quoted = repair && sent.quotes(match[0]);
    if (repair === undefined || quoted === 'settings') return [];
    // A conversation can be about the very error that it gets, so its repair does not become a learned rule.
    return [quoted === undefined ? repair : { ...repair, isOneOff: true }];
  });
  const byParam = repairs.length === 0 && param !== undefined ? repairField(param, sent) : undefined;
  if (byParam !== undefined) repairs.push(byParam);
  return COMBINATION.test(message) ? repairs.map((repair) => ({ ...repair, isOneOff: true })) : repairs;
}

/** Works as `findRepairs` does, given the body and the headers that were sent. */
export function findRepairsIn(
  body: ByteList,
  headers: ReadonlyMap<string, string> | undefined,
  report: ErrorReport,
  rules: ModelRules,
): Repair[] {
  return findRepairs(report, rules, () => {
    const sent = parseObject(body.read(String));
    return sent && new SentRequest(sent, headers);
  });
}

/** Returns true if the refusal has a known wording, so that finding its repairs takes reading the request. */
export function isKnownRefusal(report: ErrorReport, rules: ModelRules): boolean {
  let needsRequest = false;
  findRepairs(report, rules, () => void (needsRequest = true));
  return needsRequest;
}
