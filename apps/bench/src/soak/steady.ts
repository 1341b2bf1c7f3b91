import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Provider } from '../provider';
import { number } from '../report/format';
import { arrive } from './arrivals';
import { describe, send } from './call';
import { MIB, atLeast, exactly, none, type Check } from './check';
import { Dice } from './dice';
import { Gateway } from './gateway';
import type { SoakFlags } from './flags';
import { reconcile } from './reconcile';
import { passingModel, steadyConfig, type Fakes } from './steady-config';
import { KINDS, type Kind } from './traffic';

const KEYS = 8;
const DECK = KINDS.flatMap((kind) => Array<Kind>(kind.weight).fill(kind));

const HEAP_SLACK_MIB = 2;
/** V8 goes on optimising the rarer paths long after any warm-up, so its code is judged apart from the data. */
const CODE_SLACK_MIB = 6;
const BUFFER_SLACK_MIB = 2;

type Reading = Readonly<Record<'heap' | 'code' | 'buffers' | 'timers' | 'sockets' | 'descriptors' | 'held', number>>;

class Run {
  readonly wrong: string[] = [];
  readonly answered = new Map<string, string>();
  readonly edition = { generation: 1, epoch: 0 };
  sent = 0;
  extraCalls = 0;
  private served = 1;

  constructor(
    private readonly gateway: Gateway,
    private readonly fakes: Fakes,
    private readonly keys: readonly string[],
    private readonly dice: Dice,
    private readonly patience: number,
  ) {}

  /** It opens with one of each kind, so that even a short run has them all. */
  async traffic(perSecond: number, seconds: number): Promise<void> {
    const agent = new Agent({ keepAlive: true });
    const opening = [...KINDS];
    const reloads = async (): Promise<void> => {
      const count = Math.ceil((seconds * 1000) / this.patience);
      const startedAt = performance.now();
      for (let i = 0; i < count; i++) {
        await sleep(Math.max(startedAt + ((i + 0.5) * seconds * 1000) / count - performance.now(), 0));
        await this.reload();
      }
    };
    const visits = arrive(perSecond, seconds, () => this.visit(opening.shift() ?? this.dice.pick(DECK), agent));
    await Promise.all([visits, reloads()]);
    agent.destroy();
  }

  /** The heap is read while the providers that served are still in place, since what they keep would go with them. */
  async rest(): Promise<Reading> {
    const held = await this.gateway.stillHeld();
    const { heapBytes, codeBytes, bufferBytes } = await this.gateway.inside();
    this.edition.epoch++;
    await this.reload();
    // A replaced provider is kept for as long as a request could retry on it.
    await sleep(2 * this.patience + 1500);
    const { timers } = await this.gateway.inside();
    // The file is opened for a moment at each poll.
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
    const generation = ++this.edition.generation;
    await this.gateway.reload(steadyConfig(this.fakes, this.edition, this.patience), passingModel(generation));
    this.served = generation;
  }

  private async visit({ name, make }: Kind, agent: Agent): Promise<void> {
    const { dice, patience } = this;
    const { call, isRight, extraCalls = 0 } = make({ dice, patience, generation: this.served });
    // One that may leave has a connection of its own, or it could take another's with it.
    const isAlone = dice.below(10) === 0 || (call.write ?? call.onAnswer) !== undefined;
    const key = name === 'repeated' ? this.keys[0] : dice.pick(this.keys);
    // The second finds the first's answer in the cache.
    for (let times = name === 'repeated' ? 2 : 1; times > 0; times--) {
      this.sent++;
      const answer = await send({ origin: this.gateway.origin, key, agent: isAlone ? false : agent, ...call });
      const seen = `${name}: ${describe(answer)}`;
      if (answer.status === 200) this.answered.set(String(answer.headers['x-request-id']), seen);
      if (isRight(answer)) this.extraCalls += extraCalls;
      else this.wrong.push(seen);
    }
  }
}

function returned(name: string, before: number, after: number, slack = 0, unit = ''): Check {
  const wanted = slack === 0 ? 'no more' : `at most ${slack}${unit} more`;
  return { name, measured: `${number(before)} to ${number(after)}${unit}`, wanted, passed: after <= before + slack };
}

export async function steady({ seconds, rate, seed, preload }: SoakFlags): Promise<Check[]> {
  const patience = Math.min(Math.max(seconds * 50, 1500), 8000);
  const start = (): Promise<Provider> => Provider.start(undefined);
  const [sound, faulty, left] = await Promise.all([start(), start(), start()]);
  const fakes = { sound, faulty, left };
  const gateway = await Gateway.start({ config: steadyConfig(fakes, { generation: 1, epoch: 0 }, patience), preload });
  try {
    const keys = await Promise.all(Array.from({ length: KEYS }, (_, i) => gateway.issueKey(`soak-${i}`, 3 * rate)));
    const run = new Run(gateway, fakes, keys, new Dice(seed), patience);
    await run.traffic(rate, Math.min(seconds, 60));
    const before = await run.rest();
    await run.traffic(rate, seconds);
    const after = await run.rest();
    return [
      none('Wrong answers', run.wrong, run.sent),
      atLeast('Config reloads', await gateway.metric('sluice_config_reloads_total'), run.edition.generation - 1),
      returned('Heap after collection', before.heap, after.heap, HEAP_SLACK_MIB, ' MiB'),
      returned('Compiled code, left out of the heap', before.code, after.code, CODE_SLACK_MIB, ' MiB'),
      returned('Buffers after collection', before.buffers, after.buffers, BUFFER_SLACK_MIB, ' MiB'),
      returned('Timers', before.timers, after.timers),
      returned('Sockets', before.sockets, after.sockets),
      returned('Descriptors', before.descriptors, after.descriptors),
      exactly('Requests, streams and bytes still held', after.held, 0),
      ...(await reconcile(gateway, fakes, run)),
    ];
  } finally {
    await Promise.all([gateway, sound, faulty, left].map(({ child }) => child.stop()));
  }
}
