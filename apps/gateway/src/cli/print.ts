import type { KeyView, TeamView } from '@sluice/admin';

type Row = Readonly<Record<string, unknown>>;

/** Formats rows as aligned columns, with the first row's field names as headings. */
export function table(rows: readonly Row[], whenEmpty: string): string {
  if (rows[0] === undefined) return whenEmpty;
  return align([
    Object.keys(rows[0]).map((name) => name.toUpperCase()),
    ...rows.map((row) => Object.values(row).map(toText)),
  ]);
}

/** Formats one field on each line, and omits the fields that are not set. */
export function details(view: KeyView | TeamView): string {
  const shown = { ...view, models: modelsOf(view), budget: budgetOf(view), metadata: JSON.stringify(view.metadata) };
  const set = Object.entries(shown).filter(([, value]) => value !== null && value !== false && value !== '{}');
  return align(set.map(([name, value]) => [name, toText(value)]));
}

export function policyColumns(view: KeyView | TeamView): Row {
  const limits = (['rpm', 'tpm', 'rpd', 'tpd', 'max_concurrent'] as const).filter((name) => view[name] !== null);
  return {
    models: modelsOf(view),
    limits: limits.map((name) => `${name}=${view[name]}`).join(' ') || null,
    budget: budgetOf(view),
    source: view.source,
  };
}

export function dollars(usd: number): string {
  return usd.toFixed(9).replace(/(\.\d\d\d*?)0*$/, '$1');
}

function modelsOf({ models }: KeyView | TeamView): string {
  return models === null ? 'all' : models.join(',') || 'none';
}

function budgetOf({ budget }: KeyView | TeamView): string | null {
  const atLeast = budget?.spent_incomplete ? 'at least ' : '';
  return budget && `${atLeast}$${dollars(budget.spent_usd)} of $${dollars(budget.usd)}/${budget.period}`;
}

/** Clients choose tags and models, so control characters are replaced before they reach the terminal. */
function toText(value: unknown): string {
  if (value === null || value === undefined) return '-';
  return (typeof value === 'string' ? value : JSON.stringify(value)).replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    '\ufffd',
  );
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
