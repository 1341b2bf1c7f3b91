import { number } from '../report/format';

/** One line of the report. */
export interface Check {
  readonly name: string;
  readonly measured: string;
  readonly wanted: string;
  readonly passed: boolean;
}

export const MIB = 2 ** 20;

export function atMost(name: string, value: number, limit: number, unit = ''): Check {
  return { name, measured: number(value) + unit, wanted: `at most ${number(limit)}${unit}`, passed: value <= limit };
}

export function atLeast(name: string, value: number, limit: number, unit = ''): Check {
  return { name, measured: number(value) + unit, wanted: `at least ${number(limit)}${unit}`, passed: value >= limit };
}

export function exactly(name: string, value: number, wanted: number): Check {
  return { name, measured: number(value), wanted: number(wanted), passed: value === wanted };
}

/** `faults` describes each thing that went wrong among `total`. The first few kinds are shown. */
export function none(name: string, faults: readonly string[], total: number): Check {
  const examples = [...new Set(faults)].slice(0, 4).join('; ');
  const measured = `${number(faults.length)} of ${number(total)}${examples && `: ${examples}`}`;
  return { name, measured, wanted: 'none', passed: faults.length === 0 && total > 0 };
}
