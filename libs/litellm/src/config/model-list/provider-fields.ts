import { takesSafetyField } from '@sluice/catalog';
import { ConfigError } from '@sluice/config';
import { GatewayError, readProviderSafety, restrictionsIn, safetyFieldNamed, type SafetyField } from '@sluice/core';
import { PRESETS } from '@sluice/providers';
import type { LostControl } from '../settings/controls';
import type { LitellmFile } from '../input/read-file';
import type { Section } from '../input/section';
import type { Upstream } from './upstream';
import { Reference, isMapping, rendered, unlessEmpty, type Mapping, type Value } from '../input/values';

type Fields = readonly (readonly [name: string, value: Value | undefined])[];

const SAFETY_KEYS: Readonly<Record<SafetyField, string>> = {
  guardrailConfig: 'guardrail_config',
  safetySettings: 'safety_settings',
  modelArmorConfig: 'model_armor_config',
};

/** Matches Converse's top-level fields. Any other field goes to the model in `additionalModelRequestFields`. */
const CONVERSE_FIELD =
  /^(?:performanceConfig|serviceTier|requestMetadata|promptVariables|inferenceConfig|additionalModel\w+)$/;
/** Matches Gemini's top-level fields. Any other setting goes in `generationConfig`. */
const GEMINI_FIELD = /^(?:labels|cached_?content|generation_?config|tool_?config)$/i;

export interface Safety {
  /** The target's `safety` and `forward_safety`. */
  readonly fields: Mapping;
  readonly lostControls: readonly LostControl[];
}

/**
 * Reads a deployment's safety settings from `given`, from its headers, and from the file's setting for all Gemini
 * models.
 */
export function readSafety(
  given: Fields,
  headers: Mapping,
  upstream: Upstream,
  where: string,
  file: LitellmFile,
): Safety {
  const { platform } = PRESETS.get(upstream.vendor.type) ?? {};
  const takes = (field: SafetyField): boolean => takesSafetyField(platform, upstream.model, field);
  const global = file.litellm.take('vertex_ai_safety_settings');
  const all: Fields = [
    ...given.filter(([name]) => safetyFieldNamed(name)),
    ['safety_settings', platform !== undefined && takes('safetySettings') ? global : undefined],
    ['guardrailConfig', platform === 'bedrock' ? guardrailInHeaders(headers) : undefined],
  ];
  const kept: Record<string, Value> = {};
  const lostControls: LostControl[] = [];
  for (const [field, key] of Object.entries(SAFETY_KEYS) as [SafetyField, string][]) {
    const values = all.filter(([name, value]) => safetyFieldNamed(name) === field && value != null);
    const [first, second] = values;
    if (first === undefined) continue;
    // An import keeps a single value as it was written, so that the new file keeps its references.
    const isKeptAsWritten = second === undefined && file.keepsUnset;
    const safety = validated(values, where, isKeptAsWritten);
    const value = (isKeptAsWritten ? first[1] : safety[field]) as Value | undefined;
    if (value !== undefined && takes(field)) kept[key] = value;
    else if (restrictionsIn(safety).length > 0) lostControls.push([first[0], `${where}.${first[0]}`]);
    else file.notices.notApplied(`${where}.${first[0]}`, 'it blocks nothing at this provider');
  }
  return {
    fields: { safety: unlessEmpty(kept), forward_safety: upstream.prefix === 'litellm_proxy' || undefined },
    lostControls,
  };
}

/** Returns true if a deployment's parameters hold a safety setting, even a malformed one. */
export function hasSafety(params: Section): boolean {
  const sources = [params.all, ...['extra_body', 'headers', 'extra_headers'].map((key) => params.peek(key))];
  const names = sources.filter(isMapping).flatMap((source) => Object.keys(source));
  return names.some((name) => safetyFieldNamed(name) !== undefined || /^x-amzn-bedrock-guardrail/i.test(name));
}

/** Returns a target's `extra_body`, with each field where the provider's API expects it. */
export function extraBody(params: Fields, extra: Fields, { vendor, model }: Upstream): Mapping | undefined {
  const { platform } = PRESETS.get(vendor.type) ?? {};
  const isGemini = platform === 'gemini' || (platform === 'vertex' && !model.includes('claude'));
  if (platform !== 'bedrock' && !isGemini) return unlessEmpty(Object.fromEntries([...params, ...extra]));
  const [container, topLevel] = isGemini
    ? ['generationConfig', GEMINI_FIELD]
    : ['additionalModelRequestFields', CONVERSE_FIELD];
  // LiteLLM merges `extra_body` into the top level of Gemini's request.
  const [loose, placed] = isGemini ? [params, extra] : [[...params, ...extra], []];
  const top = Object.fromEntries([...loose.filter(([name]) => topLevel.test(name)), ...placed]);
  const inner = Object.fromEntries(loose.filter(([name]) => !topLevel.test(name)));
  return unlessEmpty({
    ...top,
    [container]: unlessEmpty({ ...inner, ...(isMapping(top[container]) && top[container]) }),
  });
}

/**
 * Converts guardrail headers to `guardrailConfig`. Bedrock reads the headers only on InvokeModel, and Sluice calls
 * Converse.
 */
function guardrailInHeaders(headers: Mapping): Mapping | undefined {
  return unlessEmpty({
    guardrailIdentifier: headers['x-amzn-bedrock-guardrailidentifier'],
    guardrailVersion: headers['x-amzn-bedrock-guardrailversion'],
  });
}

function validated(values: Fields, where: string, allowsUnset: boolean): ReturnType<typeof readProviderSafety> {
  const resolve = ({ value, variables }: Reference): string => {
    if (value === undefined && !allowsUnset) throw new ConfigError([`the variable ${variables.join(', ')} is not set`]);
    return value ?? 'OFF';
  };
  try {
    return readProviderSafety(values.map(([name, value]) => [name, rendered(value, resolve)]));
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new ConfigError([`${where}.litellm_params: ${error.message}`]);
  }
}
