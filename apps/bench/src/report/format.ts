import type { Spread } from '../statistics';

export const NOT_MEASURED = '–';

/** Formats a number to three significant digits, or as an integer from 100 upwards. */
export function number(value: number | null | undefined): string {
  if (value == null) return NOT_MEASURED;
  return value.toLocaleString(
    'en-US',
    Math.abs(value) >= 100
      ? { maximumFractionDigits: 0 }
      : { maximumSignificantDigits: 3, maximumFractionDigits: 3, roundingPriority: 'lessPrecision' },
  );
}

export function signed(value: number | null | undefined): string {
  return `${value != null && value > 0 ? '+' : ''}${number(value)}`;
}

/** Formats the median, followed by half the range over the rounds as a percentage of the median. */
export function withSpread(spread: Spread | null): string {
  if (spread === null || spread.rounds < 2 || spread.median === 0) return number(spread?.median);
  return `${number(spread.median)} ±${Math.round((50 * (spread.max - spread.min)) / spread.median)}%`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export interface Table {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function markdownTable({ head, rows }: Table): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(escapeMarkdown).join(' | ')} |`;
  return [line(head), `|${' --- |'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\\|<>*_`[\]]/g, '\\$&').replace(/\s+/g, ' ');
}
