import { FieldErrors } from '../catalog/field-errors';
import { isRecord, textOf, type Fields } from '../catalog/fields';
import { numberText, readNumber, type NumberRule } from '../input/read-number';

export const NUMBERS = {
  weight: { label: 'Weight', kind: 'decimal', min: 0, max: 1_000_000 },
  tier: { label: 'Tier', kind: 'whole', min: 0, max: 1_000_000 },
  input: { label: 'Input price', kind: 'dollars', min: 0, max: 100_000 },
  output: { label: 'Output price', kind: 'dollars', min: 0, max: 100_000 },
} as const satisfies Record<string, NumberRule>;

export const LISTS = ['aliases', 'fallbacks', 'groups', 'guardrails'] as const;

export interface TargetDraft extends Readonly<Record<keyof typeof NUMBERS | 'provider' | 'model', string>> {
  readonly id: number;
  /** The JSON text of the fields that have no control of their own, including the rest of the price. */
  readonly more: string;
}

export interface ModelDraft extends Readonly<Record<(typeof LISTS)[number], string[]>> {
  readonly targets: readonly TargetDraft[];
  readonly strategy: string;
  /** The JSON text of the fields that have no control of their own. */
  readonly more: string;
}

export function toModelDraft(definition: Fields): ModelDraft {
  const { targets, strategy, aliases, fallbacks, groups, guardrails, ...more } = definition;
  return {
    targets: (Array.isArray(targets) ? targets : []).filter(isRecord).map(toTargetDraft),
    strategy: textOf(strategy),
    aliases: toNames(aliases),
    fallbacks: toNames(fallbacks),
    groups: toNames(groups),
    guardrails: toNames(typeof guardrails === 'string' ? guardrails.split(/[\s,]+/).filter(Boolean) : guardrails),
    more: toJson(more),
  };
}

export function toTargetDraft({ provider, model, weight, tier, price, ...more }: Fields, id: number): TargetDraft {
  const { input, output, ...rates } = isRecord(price) ? price : ({} as Fields);
  // An empty price stays in the JSON, so that it is not lost.
  const keepsPrice = Object.keys(rates).length > 0 || (isRecord(price) && (input ?? output) == null);
  const text = (value: unknown): string => (value == null ? '' : numberText(Number(value)));
  return {
    id,
    provider: textOf(provider),
    model: textOf(model),
    weight: text(weight),
    tier: text(tier),
    input: text(input),
    output: text(output),
    more: toJson({ ...more, ...(keepsPrice && { price: rates }) }),
  };
}

/** Returns the definition. Throws `FieldErrors` for each number or JSON text that cannot be read. */
export function toModelFields(draft: ModelDraft): Fields {
  const problems = new Map<string, string>();
  const fields = {
    targets: draft.targets.map((target, i) => toTargetFields(target, `targets[${i}].`, problems)),
    strategy: draft.strategy || undefined,
    ...Object.fromEntries(LISTS.map((key) => [key, draft[key].length > 0 ? draft[key] : undefined])),
  };
  const more = readJson(draft.more, [...Object.keys(fields), 'name', 'if_version'], 'more', problems);
  if (problems.size > 0) throw new FieldErrors(problems);
  return { ...fields, ...more };
}

function toTargetFields(target: TargetDraft, at: string, problems: Map<string, string>): Fields {
  const number = (key: keyof typeof NUMBERS, place: string = key): number | undefined => {
    try {
      return readNumber(target[key], NUMBERS[key]) ?? undefined;
    } catch (error) {
      return void problems.set(at + place, (error as Error).message.replace(`${NUMBERS[key].label}: `, ''));
    }
  };
  const { provider, model } = target;
  const fields = { provider, model: model.trim() || undefined, weight: number('weight'), tier: number('tier') };
  const own = { input: number('input', 'price.input'), output: number('output', 'price.output') };
  const more = readJson(target.more, Object.keys(fields), `${at}more`, problems);
  const rates = more.price ?? {};
  if (!isRecord(rates) || 'input' in rates || 'output' in rates)
    problems.set(`${at}more`, '"price" must be an object without "input" and "output", which have fields above.');
  const hasPrice = (own.input ?? own.output) !== undefined;
  return { ...fields, ...more, ...(hasPrice && { price: { ...own, ...rates } }) };
}

function readJson(text: string, taken: readonly string[], place: string, problems: Map<string, string>): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    return (problems.set(place, `This is not valid JSON. ${(error as Error).message}`), {});
  }
  if (!isRecord(value)) return (problems.set(place, 'This must be a JSON object, in braces.'), {});
  const clash = Object.keys(value).find((key) => taken.includes(key));
  if (clash !== undefined) problems.set(place, `"${clash}" cannot be set here, because the form sets it.`);
  return value;
}

function toNames(value: unknown): string[] {
  return value == null ? [] : [value].flat().map(textOf);
}

function toJson(fields: Fields): string {
  return Object.keys(fields).length === 0 ? '' : JSON.stringify(fields, null, 2);
}
