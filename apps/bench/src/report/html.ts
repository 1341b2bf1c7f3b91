import { FIGURES } from '../figures';
import type { Results } from '../results';
import { barChart, cpuChart, timeChart } from './charts';
import { escapeHtml, type Table } from './format';
import { sectionsOf } from './sections';

const STYLE = `
body { font: 14px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } svg { display: block; max-width: 100%; margin: 1rem 0 } div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #e4e4e4; text-align: left; vertical-align: top }
.number { text-align: right; white-space: nowrap } td:first-child { white-space: nowrap }`;

/** Returns the report as one self-contained HTML page, with no scripts or external resources. */
export function htmlReport(results: Results): string {
  const charts: Record<string, (string | undefined)[]> = {
    CPU: [cpuChart(results)],
    'Saturation and fixed rate': [
      barChart(results, 'Successful requests a second', FIGURES.throughput, ['saturation']),
      timeChart(results, 'Memory under load, MiB', ({ rssBytes }) => rssBytes / 2 ** 20),
      timeChart(
        results,
        'CPU under load, % of a core',
        (now, before) => (100 * (now.cpuMs - before.cpuMs)) / (now.atMs - before.atMs),
      ),
    ],
    Warm: [barChart(results, 'Median milliseconds to the last byte', FIGURES.p50, ['warm'])],
  };
  const body = sectionsOf(results).flatMap(({ title, text, table }) => [
    `<h2>${escapeHtml(title)}</h2>`,
    ...text.map((paragraph) => `<p>${escapeHtml(paragraph)}</p>`),
    ...(charts[title] ?? []),
    table && htmlTable(table),
  ]);
  const head =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Sluice benchmark</title>';
  return `<!doctype html>\n<html lang="en">${head}<style>${STYLE}</style>\n<h1>Sluice benchmark</h1>\n${body.filter(Boolean).join('\n')}\n</html>\n`;
}

function htmlTable({ head, rows }: Table): string {
  const numeric = head.map((_, column) => rows.every((row) => /^[\d\s,.+\-–±%×()/]*$/.test(row[column] ?? '')));
  const line = (tag: string, cells: readonly string[]): string =>
    `<tr>${cells.map((cell, i) => `<${tag}${numeric[i] ? ' class="number"' : ''}>${escapeHtml(cell)}</${tag}>`).join('')}</tr>`;
  return `<div><table>\n${[line('th', head), ...rows.map((row) => line('td', row))].join('\n')}\n</table></div>`;
}
