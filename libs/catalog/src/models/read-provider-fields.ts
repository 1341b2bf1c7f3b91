import { isMap, suggest, typedValueOf, type Path, type RawMap, type Report } from '@sluice/config';
import {
  GatewayError,
  readProviderSafety,
  restrictionsIn,
  safetyFieldNamed,
  type ProviderSafety,
  type SafetyField,
} from '@sluice/core';
import type { TargetConfig } from '../snapshot';
import { checkFieldName } from './read-edits';

const SAFETY_KEYS = ['guardrail_config', 'safety_settings', 'model_armor_config'];

interface ProviderFields {
  readonly safety: RawMap | undefined;
  readonly extraBody: RawMap | undefined;
  readonly defaults: RawMap | undefined;
  readonly forwardSafety: boolean;
}

/**
 * Returns true if a platform's API has the safety field. An OpenAI-compatible server is sent any field that the
 * operator names.
 */
export function takesSafetyField(platform: string | undefined, model: string, field: SafetyField): boolean {
  if (platform === undefined) return true;
  if (field === 'guardrailConfig') return platform === 'bedrock';
  return platform === 'vertex' ? !model.includes('claude') : platform === 'gemini' && field === 'safetySettings';
}

/**
 * Reads a target's `safety` and `extra_body`. A safety field under `extra_body` or `defaults` also counts as `safety`,
 * because a client could replace a default.
 */
export function readProviderFields(
  given: ProviderFields,
  target: { readonly platform: string | undefined; readonly model: string },
  path: Path,
  report: Report,
): Pick<TargetConfig, 'safety' | 'forwardsSafety' | 'extraBody'> {
  for (const key of given.safety?.keys() ?? [])
    if (!safetyFieldNamed(key)) report([...path, 'safety', key], `unknown key. ${suggest(key, SAFETY_KEYS)}`);
  for (const name of given.extraBody?.keys() ?? []) checkFieldName(name, [...path, 'extra_body', name], report);
  if (given.forwardSafety && target.platform !== undefined)
    report([...path, 'forward_safety'], "applies only to a server with OpenAI's API");

  const sections = [given.safety, given.extraBody, ...(given.defaults?.values() ?? [])];
  let safety: ProviderSafety = {};
  try {
    safety = readProviderSafety(
      sections.flatMap((section) => (isMap(section) ? Object.entries(typedValueOf(section)) : [])),
    );
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    report([...path, 'safety'], error.message);
  }
  for (const field of restrictionsIn(safety))
    if (!takesSafetyField(target.platform, target.model, field))
      report([...path, 'safety'], `this provider would not enforce ${field} for this model`);

  const extra = Object.entries(given.extraBody ? typedValueOf(given.extraBody) : {}).filter(
    ([name]) => !safetyFieldNamed(name),
  );
  return {
    safety: Object.keys(safety).length > 0 ? safety : undefined,
    forwardsSafety: given.forwardSafety,
    extraBody: extra.length > 0 ? Object.fromEntries(extra) : undefined,
  };
}
