import { setTimeout as sleep } from 'node:timers/promises';
import { number } from '../report/format';
import { MIB, atMost, type Check } from './check';
import type { Gateway } from './gateway';
import { descriptorsOf, socketsTo, type GatewayProcess } from './gateway-process';

const HEAP_SLACK_MIB = 2;
/**
 * The allowed growth of compiled code. V8 keeps optimising rare paths long after any warm-up, so code is checked
 * separately from data.
 */
const CODE_SLACK_MIB = 6;
/**
 * The primary keeps every worker's metric series and their totals. Rare combinations of labels keep appearing long
 * after any warm-up, so the primary's heap may also grow by this much for each new series.
 */
const PRIMARY_BYTES_PER_SERIES = 2048;
const BUFFER_SLACK_MIB = 2;
/** A replica opens up to six connections to PostgreSQL, and a few to Valkey. */
const MAX_STORE_CONNECTIONS = 10;
/** The pool has a timer for each idle connection, and can still refer to one that it has cleared. */
const POOL_TIMER_SLACK = 2;
const TIMER_READINGS = 3;

export type Memory = Readonly<Record<'heap' | 'code' | 'buffers', number>>;
export type Handles = Readonly<Record<'timers' | 'sockets' | 'descriptors' | 'storeConnections', number>>;
export type Reading = Memory & Handles;

export async function readMemory(gateway: Gateway, pid: number): Promise<Memory> {
  const { heapBytes, codeBytes, bufferBytes } = await gateway.readHeap(pid);
  return { heap: (heapBytes - codeBytes) / MIB, code: codeBytes / MIB, buffers: bufferBytes / MIB };
}

/** Connections to the stores are counted apart, because their pools grow and shrink with recent use. */
export async function readHandles(gateway: Gateway, pid: number): Promise<Handles> {
  let { timers } = await gateway.readHeap(pid);
  // A poll of a shared store has timers for a moment. A leaked timer is in every reading, so the lowest one is kept.
  for (let i = 1; gateway.storePorts.length > 0 && i < TIMER_READINGS; i++) {
    await sleep(130);
    timers = Math.min(timers, (await gateway.readHeap(pid)).timers);
  }
  // The config file is excluded, since the gateway opens it briefly at each poll.
  const all = descriptorsOf(pid).filter((target) => !target.endsWith('sluice.json'));
  const toStores = socketsTo(gateway.storePorts);
  const open = all.filter((target) => !toStores.has(target));
  const sockets = open.filter((target) => target.startsWith('socket:')).length;
  return { timers, sockets, descriptors: open.length, storeConnections: all.length - open.length };
}

/** Returns the checks that one process holds no more after the traffic than before it. */
export function compareReadings(
  before: Reading,
  after: Reading,
  { label, isPrimary }: GatewayProcess,
  newSeries: number,
): Check[] {
  const seriesMib = isPrimary ? (Math.max(newSeries, 0) * PRIMARY_BYTES_PER_SERIES) / MIB : 0;
  const didNotGrow = (name: string, figure: keyof Reading, slack = 0, unit = ''): Check => ({
    name: name + label,
    measured: `${number(before[figure])} to ${number(after[figure])}${unit}`,
    wanted: slack === 0 ? 'no more' : `at most ${number(slack)}${unit} more`,
    passed: after[figure] <= before[figure] + slack,
  });
  const { storeConnections } = after;
  return [
    didNotGrow('Heap after collection', 'heap', HEAP_SLACK_MIB + seriesMib, ' MiB'),
    didNotGrow('Compiled code, left out of the heap', 'code', CODE_SLACK_MIB, ' MiB'),
    didNotGrow('Buffers after collection', 'buffers', BUFFER_SLACK_MIB, ' MiB'),
    didNotGrow('Timers', 'timers', storeConnections > 0 ? POOL_TIMER_SLACK : 0),
    didNotGrow('Sockets', 'sockets'),
    didNotGrow('Descriptors', 'descriptors'),
    ...(storeConnections > 0
      ? [atMost(`Connections to the stores${label}`, storeConnections, MAX_STORE_CONNECTIONS)]
      : []),
  ];
}
