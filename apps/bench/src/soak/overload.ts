import { Agent } from 'node:http';
import { Provider } from '../provider';
import { number } from '../report/format';
import { openLoop, closedLoop } from './load-patterns';
import { describe, isOk, isShed, send, type HttpResult } from './call';
import { atLeast, atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { probeDuring } from './probes';
import { CHAT_PATH, bodyOf } from './requests';
import { simpleConfig } from './upstreams';

/** The limit for all workers together. The setting applies to each. */
const IN_FLIGHT = 100;
const LATENCY_MS = 500;
const CONNECTIONS = 32;

/**
 * A request with many short turns, which is expensive for the gateway to translate but cheap to send and respond to.
 */
const EXPENSIVE = bodyOf({ dialect: 'chat', model: 'translated', history: 1000 });
const SLOW = bodyOf({ dialect: 'chat', model: 'plain', script: `latency=${LATENCY_MS}` });

/** Sends the same request repeatedly under the given load pattern, and returns every response. */
type Load = (pattern: (start: () => Promise<unknown>) => Promise<void>) => Promise<HttpResult[]>;

async function loadOf(gateway: Gateway, body: Buffer): Promise<Load> {
  const key = await gateway.issueKey('overload', 1e6);
  return async (pattern) => {
    const agent = new Agent({ keepAlive: true, maxFreeSockets: Infinity });
    const responses: HttpResult[] = [];
    const call = { origin: gateway.origin, path: CHAT_PATH, key, body, agent, keep: 512 };
    await pattern(async () => responses.push(await send(call)));
    agent.destroy();
    return responses;
  };
}

const failures = (responses: readonly HttpResult[]): string[] => responses.filter((one) => !isOk(one)).map(describe);

async function flood(gateway: Gateway, load: Load, capacity: number, seconds: number): Promise<Check[]> {
  const startedAt = performance.now();
  const flooding = load((start) => openLoop(3 * capacity, seconds, start));
  const probes = await probeDuring(gateway.origin, flooding);
  const responses = await flooding;
  const lasted = (performance.now() - startedAt) / 1000;
  const after = await load((start) => openLoop(capacity / 4, Math.min(seconds, 3), start));
  const served = responses.filter(isOk);
  const others = responses.filter((response) => !isShed(response));
  return [
    atLeast(`Load, over a capacity of ${number(capacity)} a second`, responses.length / seconds / capacity, 2.5, '×'),
    atLeast('Shed with 503', 100 - (100 * others.length) / responses.length, 10, '%'),
    none('Other failures', failures(others), responses.length),
    atLeast('Served, of its capacity', (100 * served.length) / lasted / capacity, 40, '%'),
    atMost('Slowest response', responses.reduce((most, { ms }) => Math.max(most, ms), 0) / 1000, 10, ' s'),
    ...probes,
    none('Failures straight afterwards', failures(after), after.length),
    ...(await gateway.checkNoRestarts()),
    exactly('Still held', await gateway.waitForRelease(), 0),
  ];
}

async function withGateway(
  settings: object,
  flags: SoakFlags,
  check: (gateway: Gateway) => Promise<Check[]>,
): Promise<Check[]> {
  const fake = await Provider.start(undefined);
  const gateway = await Gateway.start(flags, simpleConfig(fake, settings));
  return check(gateway).finally(() => Promise.all([gateway.stop(), fake.child.stop()]));
}

export function overloadInFlight(flags: SoakFlags): Promise<Check[]> {
  return withGateway({ max_in_flight: Math.ceil(IN_FLIGHT / flags.workers) }, flags, async (gateway) =>
    flood(gateway, await loadOf(gateway, SLOW), IN_FLIGHT / (LATENCY_MS / 1000), flags.overloadSeconds),
  );
}

/** Overloads the CPU of a gateway with default settings. Its capacity is measured first, warm and in a closed loop. */
export function overloadCpu(flags: SoakFlags): Promise<Check[]> {
  return withGateway({}, flags, async (gateway) => {
    const load = await loadOf(gateway, EXPENSIVE);
    const saturate = (): Promise<HttpResult[]> =>
      load((start) => closedLoop(CONNECTIONS, flags.overloadSeconds / 4, start));
    const cold = await saturate();
    const startedAt = performance.now();
    const warm = await saturate();
    const capacity = warm.length / ((performance.now() - startedAt) / 1000);
    return [
      none(`Failures on ${CONNECTIONS} busy connections`, failures([...cold, ...warm]), cold.length + warm.length),
      ...(await flood(gateway, load, capacity, flags.overloadSeconds)),
    ];
  });
}
