import { safetyFieldNamed, unsupportedByTarget, type ProviderSafety } from '@sluice/core';
import { objectOf, type JsonObject } from '../json/json-value';

/** Returns the headers in which InvokeModel takes a guardrail. A stream is then always checked before it is sent. */
export function guardrailHeaders({ guardrailConfig: guardrail }: ProviderSafety): Map<string, string> | undefined {
  if (guardrail === undefined) return undefined;
  const headers = new Map([
    ['x-amzn-bedrock-guardrailidentifier', guardrail.guardrailIdentifier],
    ['x-amzn-bedrock-guardrailversion', guardrail.guardrailVersion],
  ]);
  if (guardrail.trace !== undefined) headers.set('x-amzn-bedrock-trace', guardrail.trace.toUpperCase());
  if ([...headers.values()].every((value) => /^[!-~]+$/.test(value))) return headers;
  throw unsupportedByTarget('a "guardrailConfig" whose values cannot be sent in headers', 'guardrailConfig');
}

/**
 * Splits a target's `extra_body`, which is written for Converse, into the model's own fields and the names of those that
 * InvokeModel lacks.
 */
export function invokeExtraBody({ additionalModelRequestFields, ...rest }: JsonObject): {
  fields: JsonObject;
  dropped: string[];
} {
  const dropped = Object.keys(rest);
  const safety = dropped.find((name) => safetyFieldNamed(name) !== undefined);
  if (safety !== undefined) throw unsupportedByTarget(`this request, since its "${safety}" would not be enforced`);
  return { fields: objectOf(additionalModelRequestFields), dropped };
}
