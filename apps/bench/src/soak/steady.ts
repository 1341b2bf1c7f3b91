import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Provider } from '../provider';
import { number } from '../report/format';
import { openLoop } from './load-patterns';
import { describe, send } from './call';
import { MIB, atLeast, exactly, none, type Check } from './check';
import { SeededRandom } from './seeded-random';
import { Gateway } from './gateway';
import type { SoakFlags } from './flags';
import { reconcile } from './reconcile';
import { temporaryModel, steadyConfig, type FakeProviders } from './steady-config';
import { SCENARIOS, type Scenario } from './traffic';

const KEYS = 8;
const WEIGHTED_SCENARIOS = SCENARIOS.flatMap((scenario) => Array<Scenario>(scenario.weight).fill(scenario));

const HEAP_SLACK_MIB = 2;
/**
 * The allowed growth of compiled code. V8 keeps optimising rare paths long after any warm-up, so code is checked
 * separately from data.
 */
const CODE_SLACK_MIB = 6;
const BUFFER_SLACK_MIB = 2;

type Reading = Readonly<Record<'heap' | 'code' | 'buffers' | 'timers' | 'sockets' | 'descriptors' | 'held', number>>;

class Run {
  readonly wrong: string[] = [];
  readonly accepted = new Map<string, string>();
  readonly configVersion = { generation: 1, epoch: 0 };
  sent = 0;
  extraCalls = 0;
  private served = 1;

  constructor(
    private readonly gateway: Gateway,
    private readonly fakes: FakeProviders,
    private readonly keys: readonly string[],
    private readonly random: SeededRandom,
    private readonly timeoutMs: number,
  ) {}

  /**
   * Sends traffic while reloading the config. The run starts with one request of each scenario, so that even a short
   * run covers them all.
   */
  async traffic(perSecond: number, seconds: number): Promise<void> {
    const agent = new Agent({ keepAlive: true });
    const unsentScenarios = [...SCENARIOS];
    const reloads = async (): Promise<void> => {
      const count = Math.ceil((seconds * 1000) / this.timeoutMs);
      const startedAt = performance.now();
      for (let i = 0; i < count; i++) {
        await sleep(Math.max(startedAt + ((i + 0.5) * seconds * 1000) / count - performance.now(), 0));
        await this.reload();
      }
    };
    const requests = openLoop(perSecond, seconds, () =>
      this.runScenario(unsentScenarios.shift() ?? this.random.pick(WEIGHTED_SCENARIOS), agent),
    );
    await Promise.all([requests, reloads()]);
    agent.destroy();
  }

  /**
   * Measures the idle gateway. The heap is read before the providers are replaced, since replacing them would free
   * whatever they had leaked.
   */
  async measureIdle(): Promise<Reading> {
    const held = await this.gateway.waitForRelease();
    const { heapBytes, codeBytes, bufferBytes } = await this.gateway.readHeap();
    this.configVersion.epoch++;
    await this.reload();
    // The gateway keeps a replaced provider for as long as a request could retry on it.
    await sleep(2 * this.timeoutMs + 1500);
    const { timers } = await this.gateway.readHeap();
    // The config file is excluded, since the gateway opens it briefly at each poll.
    const open = this.gateway.descriptors().filter((target) => !target.endsWith('sluice.json'));
    const sockets = open.filter((target) => target.startsWith('socket:')).length;
    return {
      heap: (heapBytes - codeBytes) / MIB,
      code: codeBytes / MIB,
      buffers: bufferBytes / MIB,
      timers,
      sockets,
      descriptors: open.length,
      held,
    };
  }

  private async reload(): Promise<void> {
    const generation = ++this.configVersion.generation;
    await this.gateway.reload(steadyConfig(this.fakes, this.configVersion, this.timeoutMs), temporaryModel(generation));
    this.served = generation;
  }

  private async runScenario({ name, build }: Scenario, agent: Agent): Promise<void> {
    const { random, timeoutMs } = this;
    const { call, isExpected, extraCalls = 0 } = build({ random, timeoutMs, generation: this.served });
    // A client that may disconnect gets its own connection, so that it cannot close one that another request is using.
    const hasOwnConnection = random.below(10) === 0 || (call.write ?? call.onResponse) !== undefined;
    const key = name === 'repeated' ? this.keys[0] : random.pick(this.keys);
    // A repeated request is sent twice, so that the second is a cache hit.
    for (let times = name === 'repeated' ? 2 : 1; times > 0; times--) {
      this.sent++;
      const response = await send({
        origin: this.gateway.origin,
        key,
        agent: hasOwnConnection ? false : agent,
        ...call,
      });
      const summary = `${name}: ${describe(response)}`;
      if (response.status === 200) this.accepted.set(String(response.headers['x-request-id']), summary);
      if (isExpected(response)) this.extraCalls += extraCalls;
      else this.wrong.push(summary);
    }
  }
}

function didNotGrow(name: string, before: number, after: number, slack = 0, unit = ''): Check {
  const wanted = slack === 0 ? 'no more' : `at most ${slack}${unit} more`;
  return { name, measured: `${number(before)} to ${number(after)}${unit}`, wanted, passed: after <= before + slack };
}

export async function steady({ seconds, rate, seed, preload }: SoakFlags): Promise<Check[]> {
  const timeoutMs = Math.min(Math.max(seconds * 50, 1500), 8000);
  const start = (): Promise<Provider> => Provider.start(undefined);
  const [healthy, faulty, abandoned] = await Promise.all([start(), start(), start()]);
  const fakes = { healthy, faulty, abandoned };
  const gateway = await Gateway.start({ config: steadyConfig(fakes, { generation: 1, epoch: 0 }, timeoutMs), preload });
  try {
    const keys = await Promise.all(Array.from({ length: KEYS }, (_, i) => gateway.issueKey(`soak-${i}`, 3 * rate)));
    const run = new Run(gateway, fakes, keys, new SeededRandom(seed), timeoutMs);
    await run.traffic(rate, Math.min(seconds, 60));
    const before = await run.measureIdle();
    await run.traffic(rate, seconds);
    const after = await run.measureIdle();
    return [
      none('Wrong responses', run.wrong, run.sent),
      atLeast('Config reloads', await gateway.metric('sluice_config_reloads_total'), run.configVersion.generation - 1),
      didNotGrow('Heap after collection', before.heap, after.heap, HEAP_SLACK_MIB, ' MiB'),
      didNotGrow('Compiled code, left out of the heap', before.code, after.code, CODE_SLACK_MIB, ' MiB'),
      didNotGrow('Buffers after collection', before.buffers, after.buffers, BUFFER_SLACK_MIB, ' MiB'),
      didNotGrow('Timers', before.timers, after.timers),
      didNotGrow('Sockets', before.sockets, after.sockets),
      didNotGrow('Descriptors', before.descriptors, after.descriptors),
      exactly('Requests, streams and bytes still held', after.held, 0),
      ...(await reconcile(gateway, fakes, run)),
    ];
  } finally {
    await Promise.all([gateway, healthy, faulty, abandoned].map(({ child }) => child.stop()));
  }
}
