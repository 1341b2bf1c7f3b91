import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Provider } from '../provider';
import { openLoop } from './load-patterns';
import { describe, send } from './call';
import { atLeast, exactly, none, type Check } from './check';
import { SeededRandom } from './seeded-random';
import { Gateway } from './gateway';
import type { SoakFlags } from './flags';
import { compareReadings, readHandles, readMemory, type Memory, type Reading } from './idle-readings';
import { reconcile } from './reconcile';
import { temporaryModel, steadyConfig, type FakeProviders } from './steady-config';
import { SCENARIOS, type Scenario } from './traffic';

const KEYS = 8;
const WEIGHTED_SCENARIOS = SCENARIOS.flatMap((scenario) => Array<Scenario>(scenario.weight).fill(scenario));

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
  async measureIdle(): Promise<{ held: number; series: number; readings: Reading[] }> {
    const { gateway } = this;
    const held = await gateway.waitForRelease();
    const series = await gateway.seriesCount();
    const pids = gateway.processes.map(({ pid }) => pid);
    const memories = await Promise.all(pids.map((pid) => readMemory(gateway, pid)));
    this.configVersion.epoch++;
    await this.reload();
    // The gateway keeps a replaced provider for as long as a request could retry on it.
    await sleep(2 * this.timeoutMs + 1500);
    const handles = await Promise.all(pids.map((pid) => readHandles(gateway, pid)));
    return { held, series, readings: handles.map((each, i) => ({ ...each, ...(memories[i] as Memory) })) };
  }

  private async reload(): Promise<void> {
    const generation = ++this.configVersion.generation;
    await this.gateway.reload(steadyConfig(this.fakes, this.configVersion, this.timeoutMs), temporaryModel(generation));
    this.served = generation;
  }

  private async runScenario({ name, build }: Scenario, agent: Agent): Promise<void> {
    const { random, timeoutMs } = this;
    const {
      call,
      isExpected,
      transport = send,
      extraCalls = 0,
    } = build({ random, timeoutMs, generation: this.served });
    // A client that may disconnect gets its own connection, so that it cannot close one that another request is using.
    const hasOwnConnection = random.below(10) === 0 || (call.write ?? call.onResponse) !== undefined;
    const key = name === 'repeated' ? this.keys[0] : random.pick(this.keys);
    // A repeated request is sent twice, so that the second is a cache hit.
    for (let times = name === 'repeated' ? 2 : 1; times > 0; times--) {
      this.sent++;
      const response = await transport({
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

export async function steady(flags: SoakFlags): Promise<Check[]> {
  const { seconds, rate, seed } = flags;
  const timeoutMs = Math.min(Math.max(seconds * 50, 1500), 8000);
  const start = (): Promise<Provider> => Provider.start(undefined);
  const [healthy, faulty, abandoned] = await Promise.all([start(), start(), start()]);
  const fakes = { healthy, faulty, abandoned };
  const gateway = await Gateway.start(flags, steadyConfig(fakes, { generation: 1, epoch: 0 }, timeoutMs));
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
      ...gateway.processes.flatMap((each, i) =>
        compareReadings(
          before.readings[i] as Reading,
          after.readings[i] as Reading,
          each,
          after.series - before.series,
        ),
      ),
      ...(await gateway.checkNoRestarts()),
      exactly('Requests, streams and bytes still held', after.held, 0),
      ...(await reconcile(gateway, fakes, run)),
    ];
  } finally {
    await Promise.all([gateway, healthy.child, faulty.child, abandoned.child].map((each) => each.stop()));
  }
}
