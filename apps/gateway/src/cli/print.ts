import type { BudgetView, PolicyView } from '@sluice/admin';
import { LIMITS } from './flag-values';

export type Row = Readonly<Record<string, unknown>>;

/** The characters that can move a terminal's cursor, start an escape sequence, or reorder the text around them. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Clients choose tags, models and end users, so control characters are replaced before they reach the terminal. */
export function printable(text: string): string {
  return text.replace(UNSAFE, '\ufffd');
}

/** Returns JSON that parses to the same value, in which every unsafe character of a string is escaped. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE, (character) =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Formats rows as aligned columns, with the first row's field names as headings. */
export function table(rows: readonly Row[], whenEmpty: string): string {
  if (rows[0] === undefined) return whenEmpty;
  return align([
    Object.keys(rows[0]).map((name) => name.toUpperCase()),
    ...rows.map((row) => Object.values(row).map(toText)),
  ]);
}

/** Formats one field on each line, and omits the fields that are not set. */
export function details(view: object): string {
  const lines = Object.entries(view).map(([name, value]) => [name, toText(fieldText(name, value))]);
  return align(lines.filter(([, text]) => !['-', 'false', '{}'].includes(text as string)));
}

export function policyColumns(view: PolicyView): Row {
  return { limits: limitsText(view), budget: budgetsText(view), source: view.source };
}

export function modelsText(models: readonly string[] | null): string {
  return models === null ? 'all' : models.join(',') || 'none';
}

export function budgetsText({ budget, budgets = [] }: Pick<PolicyView, 'budget' | 'budgets'>): string | null {
  return [budget ?? [], budgets].flat().map(budgetText).join('; ') || null;
}

export function dollars(usd: number): string {
  return usd.toFixed(9).replace(/(\.\d\d\d*?)0*$/, '$1');
}

function fieldText(name: string, value: unknown): unknown {
  if (name === 'models') return modelsText(value as string[] | null);
  if (value === null) return null;
  if (name === 'personal_models' || name === 'tools') return modelsText(value as string[]);
  if (name.endsWith('budget')) return budgetText(value as BudgetView);
  if (name === 'budgets') return budgetsText({ budget: null, budgets: value as BudgetView[] });
  return name.endsWith('_limits') ? limitsText(value as PolicyView) : value;
}

function limitsText(view: Pick<PolicyView, (typeof LIMITS)[number]>): string | null {
  return LIMITS.flatMap((name) => (view[name] === null ? [] : `${name}=${view[name]}`)).join(' ') || null;
}

/** A default of a team or the organization has no spend, since it stands for many accounts. */
function budgetText({ usd, period, model, increase, ...state }: Partial<BudgetView> & { usd: number }): string {
  return [
    state.spent_incomplete && 'at least ',
    state.spent_usd !== undefined && `$${dollars(state.spent_usd)} of `,
    `$${dollars(usd)}/${period}`,
    model && `:${model}`,
    increase && ` +$${dollars(increase.usd)} until ${increase.expires_at}`,
    state.is_default && ' (default)',
  ]
    .filter(Boolean)
    .join('');
}

function toText(value: unknown): string {
  if (value === null || value === undefined) return '-';
  if (Array.isArray(value)) return value.map(toText).join(',') || '-';
  return printable(typeof value === 'string' ? value : JSON.stringify(value));
}

function align(lines: readonly (readonly string[])[]): string {
  const widths = (lines[0] ?? []).map((_, i) =>
    lines.reduce((most, cells) => Math.max(most, cells[i]?.length ?? 0), 0),
  );
  return lines
    .map((cells) =>
      cells
        .map((cell, i) => cell.padEnd(widths[i] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
