import { InvalidArgumentError } from 'commander';

/** A flag with this value clears its field. */
export const NONE = 'none';

export type OrNone<T> = T | typeof NONE;

/** Dollars, with the period and the model of the budget that they are for. */
export interface Amount {
  readonly usd: number;
  readonly period?: string;
  readonly model?: string;
}

export const LIMITS = ['rpm', 'tpm', 'rpd', 'tpd', 'max_concurrent'] as const;

/** Makes a parser of a flag's value accept `none` too. */
function orNone<T>(parse: (text: string) => T): (text: string) => OrNone<T> {
  return (text) => (text.trim().toLowerCase() === NONE ? NONE : parse(text.trim()));
}

function fail(expected: string): never {
  throw new InvalidArgumentError(`Expected ${expected}.`);
}

/** Splits a list, which may end with a comma. An empty text stays one empty item, so that it is refused and clears nothing. */
export function split(text: string): string[] {
  return text
    .replace(/,\s*$/, '')
    .split(',')
    .map((part) => part.trim());
}

export const count = orNone((text) => (/^\d+$/.test(text) ? Number(text) : fail('a whole number, or none')));

export const list = orNone(split);

/** Reads a list of models. `all` removes the restriction, and `none` allows no model. */
export function modelList(text: string): OrNone<string[]> | 'all' {
  return text.trim().toLowerCase() === 'all' ? 'all' : list(text);
}

/** Reads a list of tools. `inherit` removes the list, and `none` allows no tool. */
export function toolList(text: string): OrNone<string[]> | 'inherit' {
  const word = text.trim().toLowerCase();
  if (word === 'all') fail('patterns, none or inherit. The pattern for all tools is "*/*"');
  return word === 'inherit' ? word : list(text);
}

export const json = orNone((text): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return fail('JSON, such as {"owner":"search"}');
  }
});

export const limits = orNone((text) =>
  Object.fromEntries(
    split(text).map((part) => {
      const [, name = '', value] = /^([\w-]+) *= *(\d+)$/.exec(part.toLowerCase()) ?? [];
      const limit = LIMITS.find((known) => known === name.replace('-', '_'));
      return [limit ?? fail(`any of ${LIMITS.join(', ')}, such as rpm=60,tpd=100000, or none`), Number(value)];
    }),
  ),
);

/** Reads dollars as people write them, such as `5`, `$1,200.50`, `-$5`, `$-5` or `(5)`. A typographic minus counts as one. */
export function usd(text: string): number {
  const plain = text
    .trim()
    .replace(/[\u2010-\u2015\u2212]/, '-')
    .replace(/^\((.*)\)$/, '-$1');
  const [, prefix = '', digits] = /^([-+]?\$?|\$[-+])([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+)$/.exec(plain) ?? [];
  if (digits === undefined) return fail('dollars, such as 12.50, with a dot before the cents');
  // Many countries write a thousand as 1.000.
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(digits))
    throw new InvalidArgumentError(`${digits} is unclear. Write ${digits.replace('.', '')} or ${digits}0.`);
  return Number((prefix.includes('-') ? '-' : '') + digits.replaceAll(',', ''));
}

/** Reads `USD`, `USD/PERIOD` or `USD/PERIOD:MODEL`. */
function amount(text: string): Amount | undefined {
  const [, dollars, period, model] = /^([^/]+)(?:\/ *(\w+)(?: *: *(.+))?)?$/.exec(text) ?? [];
  return dollars === undefined ? undefined : { usd: usd(dollars), period: period?.toLowerCase(), model };
}

export function budget(text: string, previous: unknown): OrNone<Amount> {
  if (previous !== undefined) throw new InvalidArgumentError('Give it once. Further budgets go in --budgets.');
  return orNone(() => {
    const found = amount(text.trim());
    if (found?.model !== undefined) throw new InvalidArgumentError('A budget for one model goes in --budgets.');
    return found?.period === undefined ? fail('dollars and a period, such as 500/month, or none') : found;
  })(text);
}

/** Reads a list of budgets, and adds it to those of the same flag earlier in the command. */
export function budgets(text: string, previous: OrNone<Amount[]> = []): OrNone<Amount[]> {
  // A comma inside an amount comes before its slash, so only a comma after a slash ends a budget.
  const parts = text.match(/[^/]*\/[^,]*,?|.+/g) ?? [''];
  return orNone(() => [
    ...(previous === NONE ? [] : previous),
    ...parts.map((part) => {
      const found = amount(part.replace(/,$/, '').trim());
      return found?.period === undefined ? fail('budgets such as 20/day,100/month:MODEL, or none') : found;
    }),
  ])(text);
}

export const increase = orNone((text) => amount(text) ?? fail('dollars, such as 100 or 100/day:MODEL, or none'));
