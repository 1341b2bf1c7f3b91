import { setTimeout as sleep } from 'node:timers/promises';
import { describe, isOk, send, type HttpResult } from './call';
import { atMost, none, type Check } from './check';

/** The time limit of `sluice healthcheck`. */
const PROBE_TIMEOUT_MS = 3000;

/** Probes the health routes until `work` ends. As with a kubelet, each probe uses a new connection. */
export async function probeDuring(origin: string, work: Promise<unknown>): Promise<Check[]> {
  const sent: Promise<HttpResult>[] = [];
  const done = work.then(() => true);
  do sent.push(send({ origin, path: sent.length % 2 ? '/health/live' : '/health/ready', agent: false }));
  while (!(await Promise.race([done, sleep(200, false)])));
  const responses = await Promise.all(sent);
  return [
    none('Failed probes', responses.filter((response) => !isOk(response)).map(describe), responses.length),
    atMost('Slowest probe', Math.max(...responses.map(({ ms }) => ms)), PROBE_TIMEOUT_MS, ' ms'),
  ];
}
