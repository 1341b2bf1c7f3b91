import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Provider } from '../provider';
import { number } from '../report/format';
import { HUNG, describe, isOk, send, type HttpResult } from './call';
import { atLeast, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { openLoop } from './load-patterns';
import { rowsOf, type Row } from './reconcile';
import { DIALECTS, bodyOf, isSuccess, pathOf, type Prompt } from './requests';
import { SeededRandom } from './seeded-random';
import { simpleConfig } from './upstreams';

/** The number of long streams that are open at each kill. Together they take all the concurrency slots of their key. */
const LONG_STREAMS = 16;
/** The ledger promises a row for a request that was open for over a second. This time leaves a margin. */
const OPEN_BEFORE_KILL_MS = 3000;
const LONG_SCRIPT = 'tokens=60 pace=100';
/** A client may still pick a connection to the dead worker for this long. */
const NOTICE_MS = 1000;
/** A concurrency slot is a lease of 30 s. */
const SLOTS_FREED_MS = 35_000;

interface Sent {
  readonly response: HttpResult;
  readonly succeeded: boolean;
  readonly startedAt: number;
  /** The number of output tokens that the provider was asked for. */
  readonly tokens: number;
}

/** Kills one worker after another with SIGKILL, under traffic. The ledger must still account for every request. */
export async function crash(flags: SoakFlags): Promise<Check[]> {
  const fake = await Provider.start(undefined);
  const gateway = await Gateway.start(flags, simpleConfig(fake));
  try {
    const random = new SeededRandom(flags.seed);
    const agent = new Agent({ keepAlive: true });
    const busyKey = await gateway.issueKey('busy', 1e6);
    const short: Sent[] = [];
    const sendShort = async (): Promise<void> => {
      const tokens = 1 + random.below(40);
      const kind = { dialect: random.pick(DIALECTS), model: random.pick(['plain', 'translated']) };
      const prompt = { ...kind, stream: random.below(2) === 0, script: `tokens=${tokens} pace=${random.pick([0, 5])}` };
      short.push(await call(gateway, busyKey, prompt, tokens, agent));
    };

    const killedAt: number[] = [];
    const long: Sent[] = [];
    const longKeys: string[] = [];
    const killInTurn = async (): Promise<void> => {
      while (killedAt.length < flags.kills) {
        const key = await gateway.issueKey(`long-${killedAt.length}`, LONG_STREAMS);
        longKeys.push(key);
        // A new key reaches the other workers at their next poll.
        await sleep(1000);
        const streams = fillSlots(gateway, key, LONG_SCRIPT, 60);
        await sleep(OPEN_BEFORE_KILL_MS);
        killedAt.push(performance.now());
        await gateway.killOldestWorker();
        long.push(...(await streams));
        // The replacement gets time to serve, and with it to take its share of the connections.
        await sleep(2000);
      }
    };
    let isKilling = true;
    const traffic = async (): Promise<void> => {
      while (isKilling) await openLoop(4 * flags.rate, 2, sendShort);
    };
    await Promise.all([killInTurn().finally(() => (isKilling = false)), traffic()]);
    agent.destroy();

    await sleep(Math.max((killedAt.at(-1) as number) + SLOTS_FREED_MS - performance.now(), 0));
    const refills = (
      await Promise.all(longKeys.map((key) => fillSlots(gateway, key, 'tokens=10 pace=100', 10)))
    ).flat();
    const held = await gateway.waitForRelease();
    const isDueToKill = ({ response: { failure, ms }, startedAt }: Sent): boolean =>
      failure !== undefined &&
      failure !== HUNG &&
      killedAt.some((at) => startedAt < at + NOTICE_MS && startedAt + ms > at);
    const during = [...short, ...long];
    return [
      exactly('Workers replaced', await gateway.metric('sluice_worker_restarts_total'), flags.kills),
      none('Failures that no kill explains', failures(during.filter((one) => !isDueToKill(one))), during.length),
      none('Refused after the leases ran out', failures(refills), refills.length),
      ...(await reconcile(gateway, fake, [...during, ...refills], long)),
      exactly('Still held', held, 0),
    ];
  } finally {
    await Promise.all([gateway.stop(), fake.child.stop()]);
  }
}

async function call(
  gateway: Gateway,
  key: string,
  prompt: Prompt,
  tokens: number,
  agent: Agent | false,
): Promise<Sent> {
  const startedAt = performance.now();
  const response = await send({
    origin: gateway.origin,
    path: pathOf(prompt),
    key,
    body: bodyOf(prompt),
    agent,
  });
  return { response, succeeded: isSuccess(response, prompt), startedAt, tokens };
}

/** Opens as many streams as `key` allows. Each has its own connection, so that every worker gets some. */
function fillSlots(gateway: Gateway, key: string, script: string, tokens: number): Promise<Sent[]> {
  const prompt: Prompt = { dialect: 'chat', model: 'plain', stream: true, script };
  return Promise.all(Array.from({ length: LONG_STREAMS }, () => call(gateway, key, prompt, tokens, false)));
}

function failures(sent: readonly Sent[]): string[] {
  return sent.filter(({ succeeded }) => !succeeded).map(({ response }) => describe(response));
}

async function reconcile(gateway: Gateway, fake: Provider, all: Sent[], long: Sent[]): Promise<Check[]> {
  const rows = new Map<unknown, Row>();
  for await (const row of rowsOf(gateway)) rows.set(row.id, row);
  const wrongRows = (sent: readonly Sent[], isRight: (row: Row, one: Sent) => boolean): string[] =>
    sent.flatMap((one) => {
      const row = rows.get(one.response.headers['x-request-id']);
      return row === undefined ? 'no row' : isRight(row, one) ? [] : `${row.error_code}, ${row.output_tokens} tokens`;
    });
  const complete = all.filter(({ succeeded }) => succeeded);
  const cut = long.filter(({ response }) => response.status === 200 && !isOk(response));
  const successes = [...rows.values()].filter(({ error_code }) => error_code === null).length;
  const completed = await fake.completed();
  const totals = await gateway.admin<{ requests: number; output_tokens: number }>('/admin/v1/usage');
  return [
    none(
      'Complete responses with no exact row',
      wrongRows(complete, (row, { tokens }) => row.error_code === null && row.output_tokens === tokens),
      complete.length,
    ),
    atLeast('Long streams cut', cut.length, 1),
    none(
      'Cut streams with no gateway_lost row',
      wrongRows(cut, (row) => row.error_code === 'gateway_lost'),
      cut.length,
    ),
    {
      // A worker can die after it has recorded a response, and before the client has received it.
      name: 'Ledger: successes',
      measured: number(successes),
      wanted: `${number(complete.length)} to ${number(completed)}`,
      passed: successes >= complete.length && successes <= completed,
    },
    exactly('Usage totals: requests', totals.requests, rows.size),
    exactly(
      'Usage totals: output tokens',
      totals.output_tokens,
      [...rows.values()].reduce((sum, row) => sum + (row.output_tokens ?? 0), 0),
    ),
  ];
}
