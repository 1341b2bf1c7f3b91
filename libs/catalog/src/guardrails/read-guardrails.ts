import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import { ArrayMaxSize, ArrayNotEmpty, IsArray, IsString, Length } from 'class-validator';
import {
  Field,
  checkEntryName,
  duration,
  integer,
  isMap,
  mapping,
  nameList,
  networkFor,
  oneOf,
  readSection,
  secretUrl,
  someOf,
  suggest,
  text,
  type Kind,
  type NetworkContext,
  type Path,
  type Raw,
  type RawMap,
  type Report,
} from '@sluice/config';
import type { Secret } from '@sluice/core';
import { readHeaders } from '../providers/read-providers';
import { reportInSource, type CatalogSource } from '../sources/catalog-source';
import { PII_KINDS, type GuardrailConfig, type GuardrailStage } from './guardrails';
import type * as Re2 from 're2js';

type Action = GuardrailConfig['action'];
type Apply = GuardrailStage | 'both';

const apply = oneOf(['input', 'output', 'both']);
const anyAction = oneOf(['block', 'redact', 'record']);
const blockOrRecord = oneOf(['block', 'record']);

const patterns: Kind = {
  expected: 'a list of 1 to 100 regular expressions, each of up to 1000 characters',
  rules: [IsArray(), ArrayNotEmpty(), ArrayMaxSize(100), Length(1, 1000, { each: true })],
  fromText: (value) => [value],
};

const prose: Kind = { expected: 'text', rules: [IsString()], fromText: (value) => value };

/** The limit on a compiled pattern's size. The time to match each character is proportional to that size. */
const MAX_PROGRAM_SIZE = 2000;

class SecretsSection {
  @Field(text, 'required') type!: string;
  @Field(anyAction) action: Action = 'redact';
  @Field(apply) apply: Apply = 'both';
}

class PiiSection {
  @Field(text, 'required') type!: string;
  @Field(anyAction) action: Action = 'redact';
  @Field(apply) apply: Apply = 'both';
  @Field(someOf(PII_KINDS)) kinds: readonly (typeof PII_KINDS)[number][] = PII_KINDS;
}

class PatternSection {
  @Field(text, 'required') type!: string;
  @Field(anyAction) action: Action = 'redact';
  @Field(apply) apply: Apply = 'both';
  @Field(patterns, 'required') patterns!: readonly string[];
  @Field(text) replacement: string = '[REDACTED]';
  @Field(integer(8, 4096)) window: number = 128;
}

class LengthSection {
  @Field(text, 'required') type!: string;
  @Field(blockOrRecord) action: Action = 'block';
  @Field(integer(1, 1_000_000_000), 'required') maxCharacters!: number;
}

class SystemPromptSection {
  @Field(text, 'required') type!: string;
  @Field(prose, 'required') text!: string;
}

class WebhookSection {
  @Field(text, 'required') type!: string;
  @Field(anyAction) action: Action = 'block';
  @Field(apply) apply: Apply = 'both';
  @Field(secretUrl, 'required') url!: Secret;
  @Field(mapping) headers: RawMap = new Map();
  @Field(duration()) timeout: number = 5000;
  @Field(oneOf(['allow', 'block']), 'required') onFailure!: 'allow' | 'block';
  @Field(integer(1, 1_000_000)) window: number = 1000;
}

class ModerationSection {
  @Field(text, 'required') type!: string;
  @Field(blockOrRecord) action: Action = 'block';
  @Field(apply) apply: Apply = 'both';
  @Field(text, 'required') model!: string;
  @Field(nameList) categories: readonly string[] | undefined;
  @Field(duration()) timeout: number = 5000;
  @Field(oneOf(['allow', 'block']), 'required') onFailure!: 'allow' | 'block';
  @Field(integer(1, 1_000_000)) window: number = 1000;
}

export const GUARDRAIL_SECTIONS: ReadonlyMap<string, new () => { action?: Action; apply?: Apply; type: string }> =
  new Map(
    Object.entries({
      pii: PiiSection,
      secrets: SecretsSection,
      pattern: PatternSection,
      length: LengthSection,
      'system-prompt': SystemPromptSection,
      webhook: WebhookSection,
      moderation: ModerationSection,
    }),
  );

/**
 * Returns the guardrails of all sources by name, with `undefined` for an invalid one. `pii` and `secrets` exist without
 * being declared, and a declaration of the same name replaces the built-in one.
 */
export function readGuardrails(
  sources: readonly CatalogSource[],
  context: NetworkContext,
): Map<string, GuardrailConfig | undefined> {
  const builtIn = ['pii', 'secrets'].map((type): [string, Raw] => [type, new Map([['type', type]])]);
  const all = new Map([...builtIn, ...sources.flatMap(({ guardrails = [] }) => [...guardrails])]);
  const report = reportInSource(sources);
  return new Map([...all].map(([name, raw]) => [name, readGuardrail(name, raw, context, report)]));
}

function readGuardrail(name: string, raw: Raw, context: NetworkContext, report: Report): GuardrailConfig | undefined {
  const path = ['guardrails', name];
  checkEntryName(name, path, report);
  const given = isMap(raw) ? raw.get('type') : undefined;
  const type = typeof given === 'string' ? given.trim().toLowerCase().replace('_', '-') : '';
  const [Section, types] = [GUARDRAIL_SECTIONS.get(type), [...GUARDRAIL_SECTIONS.keys()]];
  if (Section === undefined) {
    report(
      [...path, 'type'],
      type ? `unknown type "${type}". ${suggest(type, types)}` : `missing; expected one of ${types.join(', ')}`,
    );
    return undefined;
  }
  const section = readSection(Section, raw, path, report);
  if (section === undefined) return undefined;
  const { action = 'redact', apply = 'input' } = section;
  const sides: GuardrailStage[] = apply === 'both' ? ['input', 'output'] : [apply];
  const fingerprint = hash(
    'sha256',
    JSON.stringify(raw, (_key, value: Raw) => (isMap(value) ? [...value] : value)),
  );
  const config = { ...section, name, type, action, sides, fingerprint };
  if (section instanceof PatternSection) Object.assign(config, { patterns: compile(section.patterns, path, report) });
  if (section instanceof WebhookSection) {
    Object.assign(config, {
      headers: readHeaders(section.headers, [...path, 'headers'], report),
      ...networkFor(section.url.reveal(), context),
    });
  }
  return config as GuardrailConfig;
}

/** Compiles patterns with RE2, which never backtracks. The package is loaded only if the config has a pattern. */
function compile(sources: readonly string[], path: Path, report: Report): Re2.RE2JS[] {
  const { RE2JS } = createRequire(__filename)('re2js') as typeof Re2;
  return sources.flatMap((source, i) => {
    const at = [...path, 'patterns', i];
    try {
      const pattern = RE2JS.compile(source);
      if (pattern.programSize() > MAX_PROGRAM_SIZE)
        report(at, `is over the limit of ${MAX_PROGRAM_SIZE} steps. Split it up`);
      if (pattern.matches('')) report(at, 'matches the empty text, and so would match everywhere');
      return pattern;
    } catch (error) {
      report(at, `is not in RE2's syntax, which has no lookaround or backreference (${(error as Error).message})`);
      return [];
    }
  });
}
