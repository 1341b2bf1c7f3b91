import { Cell, FIGURES, casesOf, type Figure } from '../figures';
import type { Phase, Results, Sample } from '../results';
import { escapeHtml, number } from './format';
import { measured } from './sections';

/** The Okabe-Ito palette, whose colours remain distinct for colour-blind readers. */
const COLOURS = ['#999999', '#0072b2', '#d55e00', '#cc79a7', '#009e73', '#e69f00', '#56b4e9', '#000000'];

const WIDTH = 820;
const LEFT = 130;
const RIGHT = 80;
const TOP = 64;
const BAR = 13;

/** Draws a group of bars for each case on a logarithmic scale, with whiskers for the range over the rounds. */
export function barChart(
  results: Results,
  title: string,
  figure: Figure,
  phases: readonly Phase[],
): string | undefined {
  const groups = phases.flatMap((phase) =>
    casesOf(results, phase).map((name) => ({
      name: phase === 'saturation' ? `${name} (wrk)` : name,
      bars: measured(results).flatMap(({ name: target }) => {
        const spread = Cell.of(results, target, phase, name).spread(figure);
        return spread === null || spread.min <= 0 ? [] : { target, ...spread };
      }),
    })),
  );
  const all = groups.flatMap(({ bars }) => bars);
  if (all.length === 0) return undefined;
  const low = Math.ceil(Math.log10(Math.min(...all.map(({ min }) => min)))) - 1;
  const high = Math.max(Math.log10(Math.max(...all.map(({ max }) => max))), low + 1);
  const x = (value: number): number => LEFT + ((Math.log10(value) - low) / (high - low)) * (WIDTH - LEFT - RIGHT);

  let y = TOP;
  const shapes = groups.flatMap(({ name, bars }) => {
    const label = text(LEFT - 8, y + (bars.length * BAR) / 2 + 3, name, 'end');
    const drawn = bars.map(({ target, median, min, max }) => {
      const top = (y += BAR) - BAR;
      const bar = `<rect x="${LEFT}" y="${top}" width="${round(x(median) - LEFT)}" height="${BAR - 2}" fill="${colourOf(results, target)}"/>`;
      return bar + line(x(min), top + 5.5, x(max), top + 5.5, '#222') + text(x(max) + 5, top + 10, number(median));
    });
    y += 12;
    return [label, ...drawn];
  });
  const powers = Array.from({ length: Math.floor(high) - low + 1 }, (_, i) => 10 ** (low + i));
  const grid = powers.map(
    (value) => line(x(value), TOP - 6, x(value), y - 6, '#ddd') + text(x(value), y + 8, number(value), 'middle'),
  );
  return frame(
    results,
    `${title} (logarithmic)`,
    all.map(({ target }) => target),
    y + 20,
    [...grid, ...shapes],
  );
}

/** Plots each target's samples during its first saturation round, or during its first warm case if there was none. */
export function timeChart(
  results: Results,
  title: string,
  value: (sample: Sample, before: Sample) => number,
): string | undefined {
  const phase = casesOf(results, 'saturation').length > 0 ? 'saturation' : 'warm';
  const series = measured(results).flatMap(({ name }) => {
    const samples = Cell.of(results, name, phase).measurements[0]?.samples;
    return samples
      ? {
          name,
          points: samples.slice(1).map((sample, i) => [sample.atMs, value(sample, samples[i] as Sample)] as const),
        }
      : [];
  });
  const points = series.flatMap((one) => one.points);
  if (points.length === 0) return undefined;
  const [lastMs, top] = [Math.max(...points.map(([ms]) => ms)), Math.max(...points.map(([, height]) => height), 1)];
  const bottom = TOP + 160;
  const x = (ms: number): number => LEFT + (ms / lastMs) * (WIDTH - LEFT - RIGHT);
  const y = (height: number): number => bottom - (height / top) * (bottom - TOP);
  const axes = [0, 0.5, 1].map(
    (share) =>
      line(LEFT, y(share * top), x(lastMs), y(share * top), '#ddd') +
      text(LEFT - 8, y(share * top) + 4, number(share * top), 'end') +
      text(x(share * lastMs), bottom + 16, `${number((share * lastMs) / 1000)} s`, 'middle'),
  );
  const lines = series.map(({ name, points: own }) => {
    const path = own.map(([ms, height]) => `${round(x(ms))},${round(y(height))}`).join(' ');
    return `<polyline points="${path}" fill="none" stroke="${colourOf(results, name)}" stroke-width="2"/>`;
  });
  return frame(
    results,
    title,
    series.map(({ name }) => name),
    bottom + 28,
    [...axes, ...lines],
  );
}

export function cpuChart(results: Results): string | undefined {
  return barChart(results, 'CPU microseconds for each request', FIGURES.cpu, ['warm', 'saturation']);
}

function frame(
  results: Results,
  title: string,
  shown: readonly string[],
  height: number,
  shapes: readonly string[],
): string {
  const legend = results.targets
    .filter(({ name }) => shown.includes(name))
    .map(
      ({ name, title: label }, i) =>
        `<rect x="${LEFT + i * 110}" y="36" width="10" height="10" fill="${colourOf(results, name)}"/>${text(LEFT + i * 110 + 15, 45, label)}`,
    );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" role="img" font-family="system-ui, sans-serif" font-size="11" fill="#222">`,
    `<title>${escapeHtml(title)}</title><rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="${LEFT}" y="22" font-size="14" font-weight="600">${escapeHtml(title)}</text>`,
    ...legend,
    ...shapes,
    '</svg>',
  ].join('\n');
}

function colourOf(results: Results, target: string): string {
  return COLOURS[results.targets.findIndex(({ name }) => name === target) % COLOURS.length] as string;
}

function text(x: number, y: number, words: string, anchor = 'start'): string {
  return `<text x="${round(x)}" y="${round(y)}" text-anchor="${anchor}">${escapeHtml(words)}</text>`;
}

function line(x1: number, y1: number, x2: number, y2: number, colour: string): string {
  return `<path d="M${round(x1)} ${round(y1)}L${round(x2)} ${round(y2)}" stroke="${colour}"/>`;
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
