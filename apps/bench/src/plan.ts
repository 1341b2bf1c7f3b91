import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths';
import type { Plan } from './results';

/** The names of all cases. A case is an operation and a concurrency, such as `chat-16`. */
export const MATRIX: readonly string[] = (
  JSON.parse(readFileSync(join(ROOT, 'k6/cases.json'), 'utf8')) as { operation: string; concurrency: number }[]
).map(({ operation, concurrency }) => `${operation}-${concurrency}`);

export function splitCase(name: string): { operation: string; concurrency: string } {
  const [, operation = '', concurrency = ''] = /^(.*)-([1-9]\d{0,3})$/.exec(name) ?? [];
  if (operation !== '' && MATRIX.some((known) => known.replace(/-\d+$/, '') === operation))
    return { operation, concurrency };
  throw new Error(`"${name}" is not a case. Give an operation and a concurrency, as in ${MATRIX.join(', ')}.`);
}

const MODES = {
  quick: {
    rounds: 1,
    cases: ['chat-1', 'chat-16', 'stream-4', 'embed-batch-4', 'agent-4', 'agent-turn-4'],
    coldCases: ['chat-1'],
    processWarmUpSeconds: 3,
    caseWarmUpSeconds: 1,
    warmSeconds: 2,
    saturation: { connections: 64, seconds: 3 },
    rate: { perSecond: 500, seconds: 5 },
  },
  full: {
    rounds: 3,
    cases: MATRIX,
    coldCases: MATRIX,
    processWarmUpSeconds: 10,
    caseWarmUpSeconds: 1,
    warmSeconds: 3,
    saturation: { connections: 64, seconds: 5 },
    rate: { perSecond: 5000, seconds: 60 },
  },
  /** This mode is a smoke test of the harness, and its figures are meaningless. */
  check: {
    rounds: 1,
    cases: ['chat-4'],
    coldCases: ['chat-4'],
    processWarmUpSeconds: 0,
    caseWarmUpSeconds: 0,
    warmSeconds: 1,
    saturation: { connections: 8, seconds: 1 },
    rate: { perSecond: 10, seconds: 1 },
  },
} satisfies Record<string, Omit<Plan, 'mode'>>;

export type Mode = keyof typeof MODES;
export const MODE_NAMES = Object.keys(MODES);

export function planFor(mode: Mode, cases?: readonly string[], rounds?: number): Plan {
  const plan = MODES[mode];
  cases?.forEach(splitCase);
  const coldCases = cases === undefined ? plan.coldCases : mode === 'full' ? cases : cases.slice(0, 1);
  return { mode, ...plan, rounds: rounds ?? plan.rounds, cases: cases ?? plan.cases, coldCases };
}

/** Rotates a list by the round number, so that no item always comes first. */
export function rotated<T>(round: number, all: readonly T[]): T[] {
  const shift = Math.max(round - 1, 0) % all.length;
  return [...all.slice(shift), ...all.slice(0, shift)];
}
