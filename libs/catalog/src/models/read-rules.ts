import {
  Field,
  boolean,
  integer,
  names,
  oneOf,
  readSection,
  someOf,
  text,
  type Path,
  type RawMap,
  type Report,
} from '@sluice/config';
import { EFFORTS, MODALITIES, RULE_CHOICES, type ModelRules } from '@sluice/core';
import type { TargetConfig } from '../snapshot';

export class RulesSection implements Partial<ModelRules> {
  @Field(text) like?: string;
  @Field(oneOf(RULE_CHOICES.family)) family?: ModelRules['family'];
  @Field(oneOf(RULE_CHOICES.api)) api?: ModelRules['api'];
  @Field(integer(1, 100_000_000)) maxOutputTokens?: number;
  @Field(integer(1, 100_000_000)) contextWindow?: number;
  @Field(someOf(MODALITIES)) inputModalities?: ModelRules['inputModalities'];
  @Field(boolean) functionTools?: boolean;
  @Field(oneOf(RULE_CHOICES.tokenCapField)) tokenCapField?: ModelRules['tokenCapField'];
  @Field(names) droppedFields?: readonly string[];
  @Field(oneOf(RULE_CHOICES.effortField)) effortField?: ModelRules['effortField'];
  @Field(boolean) boundThinking?: boolean;
  @Field(integer(1, 100_000)) maxTools?: number;
  @Field(boolean) webSearch?: boolean;
  @Field(oneOf(RULE_CHOICES.reasoning)) reasoning?: ModelRules['reasoning'];
  @Field(someOf(EFFORTS)) efforts?: ModelRules['efforts'];
  @Field(boolean) replayReasoning?: boolean;
  @Field(boolean) signedCalls?: boolean;
  @Field(oneOf(RULE_CHOICES.sampling)) sampling?: ModelRules['sampling'];
  @Field(boolean) stopSequences?: boolean;
  @Field(oneOf(RULE_CHOICES.structuredOutput)) structuredOutput?: ModelRules['structuredOutput'];
  @Field(boolean) forcedTools?: boolean;
  @Field(oneOf(RULE_CHOICES.callIds)) callIds?: ModelRules['callIds'];
  @Field(oneOf(RULE_CHOICES.toolSchemas)) toolSchemas?: ModelRules['toolSchemas'];
  @Field(boolean) pairedCalls?: boolean;
  @Field(boolean) resultsAlone?: boolean;
  @Field(boolean) systemTurns?: boolean;
  @Field(boolean) prefill?: boolean;
  @Field(boolean) webMedia?: boolean;
  @Field(oneOf(RULE_CHOICES.promptCache)) promptCache?: ModelRules['promptCache'];
  @Field(boolean) openaiFields?: boolean;
  @Field(names) droppedBetas?: readonly string[];
  @Field(oneOf(RULE_CHOICES.embeddings)) embeddings?: ModelRules['embeddings'];
  @Field(integer(1, 2048)) embeddingBatch?: number;
}

/**
 * Reads a target's `rules`. Only the rules that are set are returned, so that the others keep the model's own values.
 */
export function readRules(
  raw: RawMap | undefined,
  path: Path,
  report: Report,
): Pick<TargetConfig, 'rulesOf' | 'rules'> {
  const { like, ...rules } = (raw && readSection(RulesSection, raw, path, report)) ?? {};
  return { rulesOf: like, rules: Object.fromEntries(Object.entries(rules).filter(([, value]) => value !== undefined)) };
}
