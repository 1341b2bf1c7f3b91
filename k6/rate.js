// Runs an open loop: requests start at a fixed rate, however slow the responses are. docs/benchmark-harness.md lists
// the variables.
import { gracefulStop, measure, optionsFor } from './lib/measure.js';
import { OPERATIONS } from './lib/operations.js';
import { summarise } from './lib/summary.js';
import { expectListening } from './lib/target.js';
import { choices, seconds, wholeNumber } from './lib/variables.js';

const PROFILES = { smoke: { rate: 500, seconds: 30 }, publish: { rate: 5000, seconds: 60 } };

/** The fraction of the planned requests that must start. Below this, the run did not test its rate. */
const MIN_STARTED = 0.99;

const profile = PROFILES[choices('PROFILE', Object.keys(PROFILES), ['smoke'])[0]];
const rate = wholeNumber('RATE', profile.rate);
const duration = seconds('DURATION', profile.seconds);
const [operation] = choices('OPERATION', Object.keys(OPERATIONS), ['chat']);
const request = OPERATIONS[operation](wholeNumber('SIZE'));

// All virtual users are allocated before timing starts. An iteration is dropped when every one of them is busy.
const vus = wholeNumber('CONCURRENCY', Math.min(Math.ceil(rate * ((request.seconds ?? 0) + 0.02)) + 50, 5000));
const name = `${operation}-${rate}-per-second`;
const scenarios = {
  [name]: {
    executor: 'constant-arrival-rate',
    rate,
    duration: `${duration}s`,
    preAllocatedVUs: vus,
    gracefulStop: gracefulStop(request),
  },
};

export const options = optionsFor(scenarios, {
  iterations: [`count>=${Math.floor(rate * duration * MIN_STARTED)}`],
});

export const setup = expectListening;

export default function () {
  measure(request);
}

export function handleSummary(data) {
  return summarise(data, scenarios, () => duration);
}
