// Runs every operation at each concurrency in sequence, first cold and then warm. docs/benchmark-harness.md lists the
// variables.
import exec from 'k6/execution';
import { Trend } from 'k6/metrics';
import { gracefulStop, measure, optionsFor } from './lib/measure.js';
import { OPERATIONS } from './lib/operations.js';
import { summarise } from './lib/summary.js';
import { expectListening } from './lib/target.js';
import { choices, seconds, wholeNumber } from './lib/variables.js';

/** The number of requests that each virtual user sends in a cold case, on a new connection. */
const COLD_REQUESTS = 5;
const COLD_SECONDS = 1.5;

const operations = choices('OPERATION', Object.keys(OPERATIONS), Object.keys(OPERATIONS));
const phases = choices('PHASE', ['cold', 'warm'], ['cold', 'warm']);
const warmSeconds = seconds('DURATION', 3);
const size = wholeNumber('SIZE');
if (size !== undefined && operations.length > 1)
  throw new Error('SIZE has a different meaning for each operation. Name one in OPERATION.');

const requests = Object.fromEntries(
  operations.map((operation) => [operation, lazily(() => OPERATIONS[operation](size))]),
);
const scenarios = {};
const operationOf = {};
let startsAt = 0;
for (const row of JSON.parse(open('./cases.json')).filter(({ operation }) => operations.includes(operation))) {
  const vus = wholeNumber('CONCURRENCY', row.concurrency);
  // Only a paced stream has a known duration, and its request is cheap to build this early.
  const request = row.operation === 'long-stream' ? requests[row.operation]() : {};
  for (const phase of phases) {
    const name = `${row.operation}-${vus}-${phase}`;
    if (name in scenarios) continue;
    // A paced stream runs a fixed number of iterations. With a fixed duration, one late start would halve the
    // throughput.
    const paced = request.seconds && (phase === 'cold' ? 1 : Math.max(Math.round(warmSeconds / request.seconds), 1));
    const iterations = paced ?? (phase === 'cold' ? COLD_REQUESTS : undefined);
    const load =
      iterations === undefined
        ? { executor: 'constant-vus', duration: `${warmSeconds}s` }
        : { executor: 'per-vu-iterations', iterations, maxDuration: `${60 + 2 * warmSeconds}s` };
    scenarios[name] = { ...load, vus, startTime: `${startsAt}s`, gracefulStop: gracefulStop(request) };
    operationOf[name] = row.operation;
    startsAt += paced ? paced * request.seconds + 1 : phase === 'cold' ? COLD_SECONDS : warmSeconds + 0.25;
  }
}
// With a single operation, which is how the harness runs this script, the request is built before timing starts.
if (operations.length === 1) requests[operations[0]]();

// A case lasts until its last response, which for a slow target is well after its last request.
const endedAt = new Trend('ended_at');
const endOf = (name) => `ended_at{scenario:${name}}`;

export const options = optionsFor(
  scenarios,
  Object.fromEntries(Object.keys(scenarios).map((name) => [endOf(name), []])),
);

export const setup = expectListening;

export default function () {
  const { name, startTime } = exec.scenario;
  measure(requests[operationOf[name]]());
  endedAt.add(Date.now() - startTime);
}

export function handleSummary(data) {
  return summarise(data, scenarios, (name) => Math.max(data.metrics[endOf(name)]?.values.max ?? 0, 1) / 1000);
}

function lazily(make) {
  let value;
  return () => (value ??= make());
}
