import { setTimeout as sleep } from 'node:timers/promises';
import { describe, isOk, send, type Answer } from './call';
import { atMost, none, type Check } from './check';

/** What `sluice healthcheck` allows. */
const PROBE_TIMEOUT_MS = 3000;

/** Probes as a kubelet does, each time on a new connection, for as long as `work` lasts. */
export async function probeDuring(origin: string, work: Promise<unknown>): Promise<Check[]> {
  const sent: Promise<Answer>[] = [];
  const done = work.then(() => true);
  do sent.push(send({ origin, path: sent.length % 2 ? '/health/live' : '/health/ready', agent: false }));
  while (!(await Promise.race([done, sleep(200, false)])));
  const answers = await Promise.all(sent);
  return [
    none('Failed probes', answers.filter((answer) => !isOk(answer)).map(describe), answers.length),
    atMost('Slowest probe', Math.max(...answers.map(({ ms }) => ms)), PROBE_TIMEOUT_MS, ' ms'),
  ];
}
