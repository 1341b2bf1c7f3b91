import { number } from '../report/format';

/** A row of the soak report. */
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

/**
 * Returns a check that none of `total` requests failed. `faults` has one description for each failure, and the first
 * few distinct ones are shown.
 */
export function none(name: string, faults: readonly string[], total: number): Check {
  const examples = [...new Set(faults)].slice(0, 4).join('; ');
  const measured = `${number(faults.length)} of ${number(total)}${examples && `: ${examples}`}`;
  return { name, measured, wanted: 'none', passed: faults.length === 0 && total > 0 };
}
