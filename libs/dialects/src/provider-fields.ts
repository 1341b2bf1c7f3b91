import {
  mergeProviderSafety,
  restrictionsIn,
  safetyFieldNamed,
  unsupportedByTarget,
  type ByteList,
  type ProviderSafety,
  type SafetyField,
} from '@sluice/core';
import { isGiven } from './apply-edits';
import type { Plan } from './client-request';
import type { ClientSafety } from './client-safety';
import type { Destination } from './destination';
import { guardrailHeaders, invokeExtraBody } from './invoke/invoke-fields';
import { JsonFields, seek } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import { JsonSplice } from './json/json-splice';
import { isObject, type JsonObject } from './json/json-value';
import { PROVIDER_DIALECTS } from './provider-dialects';

const BILLED_GUARDRAILS = new Map([
  ['guardrailConfig', 'guardrail'],
  ['modelArmorConfig', 'model_armor'],
]);
const DIALECTS_BY_ROUTE = new Map(Object.entries(PROVIDER_DIALECTS));

/**
 * Adds the fields that belong to the provider and not to the client's dialect: the operator's and the client's safety
 * settings, and the target's `extra_body`. The fields are added to the finished body, so they reach the provider from
 * every dialect. Fails as `unsuited` if this target would not enforce a restriction.
 */
export function withProviderFields(
  plan: Plan,
  stream: boolean,
  destination: Destination,
  client: ClientSafety | undefined,
): Plan {
  const { route } = plan;
  const { safety: operator = {}, extraBody = {}, platform, forwardsSafety = false } = destination;
  // A token count generates no output, so safety settings do not apply.
  if (route.startsWith('count-')) return plan;
  // InvokeModel enforces the same guardrails as Converse, but takes them in headers.
  const isInvoke = platform === 'bedrock' && route === 'messages';
  const dialect = DIALECTS_BY_ROUTE.get(isInvoke ? 'converse' : route);
  const generates = 'body' in plan && dialect !== undefined;
  const carries = (field: SafetyField): boolean =>
    platform === 'openai'
      ? generates && (forwardsSafety || field in operator)
      : dialect?.enforces?.(field, platform) === true;
  const asked = restrictionsIn(client?.safety ?? {}).find((field) => !carries(field));
  if (asked !== undefined) throw unsupportedByTarget(`"${asked}", which its provider would not enforce`, asked);
  // A wildcard model also serves embeddings, to which no provider applies safety settings.
  if (route === 'embeddings' || route === 'embed-content') return plan;
  const configured = restrictionsIn(operator).find((field) => !carries(field));
  if (configured !== undefined)
    throw unsupportedByTarget(`this request, since its "${configured}" would not be enforced`);
  if (!generates) return plan;

  const { safety, overruled } = mergeProviderSafety(operator, client?.safety ?? {});
  const carried = Object.entries(forMode(safety, stream)).filter(([field]) => carries(field as SafetyField));
  const leftOut = plan.dropped?.split(', ') ?? [];
  // A server that receives the client's own `extra_body` must not also get a second set of settings at the top level.
  const staysNested = platform === 'openai' && client?.isNested === true && !leftOut.includes('extra_body');
  if (staysNested && destination.safety !== undefined)
    throw unsupportedByTarget(
      'safety settings inside "extra_body" beside its own. Move them to the top level',
      'extra_body',
    );
  const named = carried.map(([field, value]): [string, unknown] => [
    // OpenAI-compatible servers know Gemini's thresholds by LiteLLM's name for them.
    platform === 'openai' && field === 'safetySettings' ? 'safety_settings' : field,
    value,
  ]);
  const isNative = dialect.enforces !== undefined;
  const isAllCarried = Object.keys(client?.safety ?? {}).every((field) => carries(field as SafetyField));
  const extra = isInvoke ? invokeExtraBody(extraBody) : { fields: extraBody, dropped: [] };
  const dropped = [
    ...extra.dropped,
    ...leftOut.filter((name) => !(isAllCarried && client?.fieldNames.includes(name))),
    ...(overruled ? ['safety_settings'] : []),
  ];
  return {
    ...plan,
    body: addFields(plan.body, new Map(staysNested || isInvoke ? [] : named), extra.fields, isNative),
    headers: isInvoke ? guardrailHeaders(safety) : plan.headers,
    billedGuardrail: isNative ? carried.map(([field]) => BILLED_GUARDRAILS.get(field)).find(Boolean) : undefined,
    dropped: [...new Set(dropped)].join(', ') || undefined,
  };
}

/** Removes `streamProcessingMode` from a non-streaming request, since only Bedrock's streaming route accepts it. */
function forMode(safety: ProviderSafety, stream: boolean): ProviderSafety {
  const { guardrailConfig: guardrail } = safety;
  return stream || !guardrail
    ? safety
    : { ...safety, guardrailConfig: { ...guardrail, streamProcessingMode: undefined } };
}

/** `safety` replaces the body's own safety fields, and `defaults` fill in only what the body lacks. */
function addFields(
  body: ByteList,
  safety: ReadonlyMap<string, unknown>,
  defaults: JsonObject,
  merges: boolean,
): ByteList {
  const splice = new JsonSplice(body);
  body.read((bytes) => {
    const reader = new JsonReader(bytes);
    const fields = new JsonFields(reader);
    const replaced = [...safety.keys()].map(safetyFieldNamed);
    const otherSpellings = fields.list.filter(
      ({ name }) => !safety.has(name) && replaced.includes(safetyFieldNamed(name)),
    );
    splice.remove(fields, otherSpellings);
    for (const [name, value] of safety) splice.set(fields, name, JSON.stringify(value));
    const fill = (object: JsonFields, values: JsonObject, isMerged: boolean): void => {
      for (const [name, value] of Object.entries(values)) {
        const field = object.find(name);
        const inner =
          isMerged && field?.type === 'object' && isObject(value) ? new JsonFields(seek(reader, field)) : undefined;
        if (inner?.list.length) fill(inner, value as JsonObject, false);
        else if (inner !== undefined || !isGiven(object, name))
          splice.set(object, JSON.stringify(name).slice(1, -1), JSON.stringify(value));
      }
    };
    fill(fields, defaults, merges);
  });
  return splice.apply();
}
