import { invalidRequest, unsupportedByTarget, type GatewayError } from './gateway-error';

/** Settings that ask the provider itself to screen a request. Each has the name and shape of the provider's API. */
export interface ProviderSafety {
  /** A guardrail at Amazon Bedrock. */
  readonly guardrailConfig?: BedrockGuardrail;
  /** Gemini's blocking thresholds, with one entry for each harm category. */
  readonly safetySettings?: readonly SafetySetting[];
  /** Model Armor's templates, for Gemini on Vertex AI. */
  readonly modelArmorConfig?: ModelArmor;
}

export type SafetyField = keyof ProviderSafety;

interface BedrockGuardrail {
  readonly guardrailIdentifier: string;
  readonly guardrailVersion: string;
  readonly trace?: string;
  readonly streamProcessingMode?: string;
}

interface SafetySetting {
  readonly category: string;
  readonly threshold: string;
  readonly method?: string;
}

interface ModelArmor {
  readonly promptTemplateName?: string;
  readonly responseTemplateName?: string;
}

const FIELDS: readonly SafetyField[] = ['guardrailConfig', 'safetySettings', 'modelArmorConfig'];
const SPELLINGS = /^(?:guardrail[_-]?config|safety[_-]?settings|model[_-]?armor[_-]?config)$/iu;

/** From the most permissive to the strictest. */
const THRESHOLDS = ['OFF', 'BLOCK_NONE', 'BLOCK_ONLY_HIGH', 'BLOCK_MEDIUM_AND_ABOVE', 'BLOCK_LOW_AND_ABOVE'];
const DEFAULT_THRESHOLD = 'HARM_BLOCK_THRESHOLD_UNSPECIFIED';

/** The safety field that a name stands for, in camel case or snake case. */
export function safetyFieldNamed(name: string): SafetyField | undefined {
  return SPELLINGS.test(name) ? FIELDS.find((field) => folded(field) === folded(name)) : undefined;
}

/** Reads the safety fields among `entries`, and ignores the others. Throws a 400 that names a malformed one. */
export function readProviderSafety(entries: Iterable<readonly [name: string, value: unknown]>): ProviderSafety {
  let safety: ProviderSafety = {};
  for (const [name, value] of entries) {
    const field = safetyFieldNamed(name);
    const isEmpty = value == null || (typeof value === 'object' && Object.keys(value).length === 0);
    if (field === undefined || isEmpty) continue;
    const read = { [field]: READERS[field](value, name) };
    if (conflictBetween(safety, read) !== undefined)
      throw malformed(name, 'given once, or with the same value each time');
    safety = combine(safety, read);
  }
  return safety;
}

/** Returns the fields that block any content, which excludes a list of thresholds that only turns filters off. */
export function restrictionsIn(safety: ProviderSafety): SafetyField[] {
  return FIELDS.filter((field) => (field === 'safetySettings' ? safety[field]?.some(blocks) : safety[field]));
}

/**
 * The settings to send when the operator and the client have each given some. The client can only add to the
 * operator's. `overruled` is true if the client asked for a weaker threshold than the one that is sent.
 */
export function mergeProviderSafety(
  operator: ProviderSafety,
  client: ProviderSafety,
): { safety: ProviderSafety; overruled: boolean } {
  const conflict = conflictBetween(operator, client);
  if (conflict !== undefined)
    throw unsupportedByTarget(`a "${conflict}" other than the one that is configured for it`, conflict);
  // Turning a filter off would also weaken a category that the operator left at the model's default.
  const allowed = client.safetySettings?.filter((setting) => operator.safetySettings === undefined || blocks(setting));
  const safety = combine(operator, { ...client, safetySettings: allowed });
  const isSent = ({ category, threshold }: SafetySetting): boolean =>
    safety.safetySettings?.some((sent) => sent.category === category && sent.threshold === threshold) ?? false;
  return { safety, overruled: !(client.safetySettings ?? []).every(isSent) };
}

/** A provider takes one guardrail and one template for each direction, so two different ones cannot both apply. */
function conflictBetween(first: ProviderSafety, second: ProviderSafety): SafetyField | undefined {
  const differ = <T>(a: T | undefined, b: T | undefined, ...keys: (keyof T)[]): boolean =>
    keys.some((key) => a?.[key] !== undefined && b?.[key] !== undefined && a[key] !== b[key]);
  if (differ(first.guardrailConfig, second.guardrailConfig, 'guardrailIdentifier', 'guardrailVersion'))
    return 'guardrailConfig';
  if (differ(first.modelArmorConfig, second.modelArmorConfig, 'promptTemplateName', 'responseTemplateName'))
    return 'modelArmorConfig';
  return undefined;
}

function combine(first: ProviderSafety, second: ProviderSafety): ProviderSafety {
  const guardrail = first.guardrailConfig ?? second.guardrailConfig;
  // In the asynchronous mode, text is streamed before it has been checked.
  const wantsSync = second.guardrailConfig?.streamProcessingMode === 'sync';
  const thresholds = new Map<string, SafetySetting>();
  for (const setting of [...(first.safetySettings ?? []), ...(second.safetySettings ?? [])]) {
    const earlier = thresholds.get(setting.category) ?? setting;
    const isStricter = THRESHOLDS.indexOf(setting.threshold) > THRESHOLDS.indexOf(earlier.threshold);
    thresholds.set(setting.category, isStricter ? { ...earlier, threshold: setting.threshold } : earlier);
  }
  const armor = { ...second.modelArmorConfig, ...first.modelArmorConfig };
  return {
    ...(guardrail && { guardrailConfig: wantsSync ? { ...guardrail, streamProcessingMode: 'sync' } : guardrail }),
    ...(thresholds.size > 0 && { safetySettings: [...thresholds.values()] }),
    ...(Object.keys(armor).length > 0 && { modelArmorConfig: armor }),
  };
}

function blocks({ threshold }: SafetySetting): boolean {
  return threshold.startsWith('BLOCK_') && threshold !== 'BLOCK_NONE';
}

const READERS: { readonly [Field in SafetyField]: (value: unknown, name: string) => ProviderSafety[Field] } = {
  guardrailConfig(value, name) {
    const given = readTexts(value, name, ['guardrailIdentifier', 'guardrailVersion', 'trace', 'streamProcessingMode']);
    const { guardrailIdentifier, guardrailVersion, trace, streamProcessingMode } = given;
    if (guardrailIdentifier === undefined || guardrailVersion === undefined)
      throw malformed(name, 'an object with a guardrailIdentifier and a guardrailVersion');
    return {
      guardrailIdentifier,
      guardrailVersion,
      ...(trace && { trace: trace.toLowerCase() }),
      ...(streamProcessingMode && { streamProcessingMode: streamProcessingMode.toLowerCase() }),
    };
  },

  /** Google's SDKs take a list of entries, or a mapping from each category to its threshold. */
  safetySettings(value, name) {
    const isMapping = typeof value === 'object' && !Array.isArray(value) && !Object.hasOwn(value as object, 'category');
    const items = isMapping
      ? Object.entries(value as object).map(([category, threshold]: [string, unknown]) => ({ category, threshold }))
      : [value].flat();
    return items.flatMap((item): SafetySetting[] => {
      const given = readTexts(item, name, ['category', 'threshold', 'method']);
      const [category, spelt, method] = [given.category, given.threshold, given.method].map((s) => s?.toUpperCase());
      // YAML 1.1 reads an unquoted OFF as false.
      const threshold = spelt === 'FALSE' ? 'OFF' : (spelt ?? '');
      if (threshold === DEFAULT_THRESHOLD) return [];
      if (!category?.startsWith('HARM_CATEGORY_') || !THRESHOLDS.includes(threshold))
        throw malformed(
          name,
          `a list of objects with a HARM_CATEGORY_* category and a threshold of ${THRESHOLDS.join(', ')}`,
        );
      return [{ category, threshold, ...(method && { method }) }];
    });
  },

  modelArmorConfig: (value, name) => readTexts(value, name, ['promptTemplateName', 'responseTemplateName']),
};

/** Reads an object's members as text. An unknown member is refused, since it may be a misspelt restriction. */
function readTexts<Key extends string>(
  value: unknown,
  name: string,
  keys: readonly Key[],
): Partial<Record<Key, string>> {
  const expected = `made of objects with only the text members ${keys.join(', ')}`;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw malformed(name, expected);
  const texts: Partial<Record<Key, string>> = {};
  for (const [spelt, member] of Object.entries(value) as [string, string | number | boolean | object | null][]) {
    if (member === null) continue;
    const key = keys.find((known) => folded(known) === folded(spelt));
    if (key === undefined || typeof member === 'object' || String(member).trim() === '')
      throw malformed(name, expected);
    texts[key] = String(member).trim();
  }
  return texts;
}

function folded(name: string): string {
  return name.toUpperCase().replace(/[_-]/g, '');
}

function malformed(name: string, expected: string): GatewayError {
  return invalidRequest('invalid_value', `"${name}" must be ${expected}.`, name);
}
