import exec from 'k6/execution';
import http from 'k6/http';
import { Counter, Trend } from 'k6/metrics';
import { nextHeaders } from './target.js';

const lastByte = new Trend('last_byte', true);
const firstByte = new Trend('first_byte', true);
const failed = new Counter('failed');

const TIMEOUT_SECONDS = 30;
let hasLoggedFailure = false;

/** Returns the k6 options that both scripts share. Each scenario must succeed at least once and never fail. */
export function optionsFor(scenarios, moreThresholds = {}) {
  const thresholds = {};
  for (const name of Object.keys(scenarios)) {
    thresholds[`failed{scenario:${name}}`] = ['count==0'];
    thresholds[`last_byte{scenario:${name}}`] = ['max>0'];
    // k6 keeps a metric's per-scenario values only if a threshold names them.
    for (const metric of ['first_byte', 'dropped_iterations', 'data_sent', 'data_received']) {
      thresholds[`${metric}{scenario:${name}}`] = [];
    }
  }
  return {
    scenarios,
    thresholds: { ...thresholds, ...moreThresholds },
    summaryTrendStats: ['count', 'med', 'p(95)', 'p(99)', 'p(99.9)', 'max'],
    systemTags: ['scenario'],
    maxRedirects: 0,
  };
}

/** Returns a grace period that is long enough for a hung request to time out and be counted as failed. */
export function gracefulStop(request) {
  return `${TIMEOUT_SECONDS + (request.seconds ?? 0) + 5}s`;
}

/** Sends one request and checks its response. Only correct responses count towards latency and throughput. */
export function measure(request) {
  request.params ??= { timeout: `${TIMEOUT_SECONDS + (request.seconds ?? 0)}s` };
  request.params.headers = nextHeaders();
  const response = http.post(request.url, request.body, request.params);
  const fault = faultOf(request, response);
  if (fault === undefined) {
    // `blocked` is the wait for a connection, which is part of the latency that a client sees.
    const { blocked, sending, waiting, duration } = response.timings;
    lastByte.add(blocked + duration);
    firstByte.add(blocked + sending + waiting);
    return;
  }
  failed.add(1);
  if (!hasLoggedFailure) console.error(`${exec.scenario.name}: ${fault}`);
  hasLoggedFailure = true;
}

function faultOf(request, response) {
  const { status, error, body } = response;
  if (error && status < 400) return error;
  if (status !== 200) return `status ${status}`;
  // A body that equals one already verified is correct, and comparing is much faster than parsing.
  if (body === request.verifiedBody) return undefined;
  try {
    const fault = request.fault(response);
    if (fault === undefined) request.verifiedBody = body;
    return fault;
  } catch {
    return 'the answer is malformed';
  }
}
