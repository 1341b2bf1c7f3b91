import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

export type Cell = string | number | null | undefined;

const ROWS_PER_CHUNK = 500;

/** Streams rows as RFC 4180 CSV. The byte-order mark makes Excel read the file as UTF-8. */
export function toCsv<Column extends string>(
  columns: readonly Column[],
  rows: readonly Partial<Record<Column, Cell>>[],
): Readable {
  async function* chunks(): AsyncGenerator<string> {
    yield `\ufeff${toLine(columns)}`;
    for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
      await nextTurn();
      yield rows
        .slice(start, start + ROWS_PER_CHUNK)
        .map((row) => toLine(columns.map((column) => row[column])))
        .join('');
    }
  }
  return Readable.from(chunks(), { objectMode: false });
}

function toLine(cells: readonly Cell[]): string {
  return `${cells.map(toCell).join(',')}\r\n`;
}

function toCell(cell: Cell): string {
  if (typeof cell === 'number') return Number.isInteger(cell) ? `${cell}` : cell.toFixed(9).replace(/0+$/, '');
  // Spreadsheets evaluate a cell that starts like a formula, so prefix it with an apostrophe. In locales with a decimal
  // comma, a cell also starts after a semicolon.
  const text = (cell ?? '').replace(/(^|[;\t])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g, "$1'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
