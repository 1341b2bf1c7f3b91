/** The units are listed largest first, which is the order in which formatting tries them. */
const DURATION_UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SIZE_UNITS = { GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, B: 1 };

const DURATION_SPELLINGS = new Map(Object.entries({ ...DURATION_UNITS, hr: 3_600_000, min: 60_000, sec: 1000 }));
const SIZE_SPELLINGS = new Map(
  Object.entries({ ...SIZE_UNITS, Gi: 2 ** 30, Mi: 2 ** 20, Ki: 2 ** 10, GB: 1e9, MB: 1e6, KB: 1e3, '': 1 }).map(
    ([unit, factor]) => [unit.toLowerCase(), factor],
  ),
);

/** Parses text such as `4s` or `1m30s` into milliseconds. Only zero may omit the unit, since `30` is ambiguous. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  let total = 0;
  for (const part of text.split(/(?<=[a-z])\s*(?=\d)/i)) {
    const value = parseQuantity(part, DURATION_SPELLINGS);
    if (value === undefined) return undefined;
    total += value;
  }
  return total;
}

/** Parses text such as `32MiB`, Kubernetes' `32Mi`, `5MB` or a bare number into bytes. */
export function parseSize(text: string): number | undefined {
  return parseQuantity(text, SIZE_SPELLINGS);
}

export function formatDuration(ms: number): string {
  return formatQuantity(ms, DURATION_UNITS);
}

export function formatSize(bytes: number): string {
  return formatQuantity(bytes, SIZE_UNITS);
}

function parseQuantity(text: string, units: ReadonlyMap<string, number>): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)$/i.exec(text) ?? [];
  const factor = units.get(unit.toLowerCase());
  return amount === undefined || factor === undefined ? undefined : Math.round(Number(amount) * factor);
}

function formatQuantity(value: number, units: Readonly<Record<string, number>>): string {
  const [unit, factor] = Object.entries(units).find(([, size]) => value >= size && value % size === 0) ?? ['', 1];
  return `${value / factor}${unit}`;
}
