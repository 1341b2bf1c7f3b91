import type { Definition } from './definition';
import type { Compose } from './docker/compose';
import { fixedRate, matrixCase, saturation, type Generator } from './load';
import { measure, untilQuiet } from './measure';
import { inOrderOf } from './plan';
import type { Progress } from './progress';
import { Provider } from './provider';
import type { Measurement, Phase, Plan, Setting } from './results';
import { median } from './statistics';
import { startTarget, type Target } from './target';

/** A target by name. The baseline has no definition, since it has no process. */
export interface Entrant {
  readonly name: string;
  readonly definition: Definition | undefined;
}

/** On hardware too slow for the rate, what Sluice reaches is still shown beside the floor. */
const ALWAYS_SUSTAINED = ['sluice', 'nginx'];

/** Carries out a plan. Within each case the targets take turns, so that drift in the machine's speed falls on all alike. */
export class Benchmark {
  readonly measurements: Measurement[] = [];
  readonly omissions: string[] = [];
  /** Why each target that was given up on was. */
  readonly broken = new Map<string, string>();
  private readonly warm = new Map<string, Target>();

  private constructor(
    private readonly plan: Plan,
    private readonly setting: Setting,
    private readonly entrants: readonly Entrant[],
    private readonly provider: Provider,
    private readonly progress: Progress,
    private readonly compose: Compose | undefined,
  ) {}

  static async run(
    plan: Plan,
    setting: Setting,
    entrants: readonly Entrant[],
    progress: Progress,
    compose?: Compose,
  ): Promise<Benchmark> {
    const provider = await Provider.start(setting.pinning?.load, compose);
    const benchmark = new Benchmark(plan, setting, entrants, provider, progress, compose);
    await benchmark.runWarm();
    await benchmark.runRate();
    for (const target of benchmark.warm.values()) await target.child?.stop();
    await benchmark.runCold();
    await benchmark.provider.child.stop();
    return benchmark;
  }

  static steps({ rounds, cases, coldCases }: Plan, entrants: number): number {
    return entrants * (rounds * (cases.length + coldCases.length + 1) + 3);
  }

  /** Each target is one process throughout, idle while the others are measured. */
  private async runWarm(): Promise<void> {
    const { plan } = this;
    const hasWrk = this.setting.versions.wrk !== null;
    if (!hasWrk) this.omissions.push('Saturation was not measured, because wrk is not installed.');
    await this.inTurn(0, 'warming up', async (entrant) => {
      const target = await this.start(entrant);
      this.warm.set(entrant.name, target);
      const seconds = plan.processWarmUpSeconds;
      if (seconds > 0)
        await this.unmeasured(hasWrk ? saturation(16, seconds) : matrixCase('chat-16', 'warm', seconds), target);
    });
    for (let round = 1; round <= plan.rounds; round++) {
      for (const name of plan.cases) {
        await this.inTurn(round, `${name} warm`, async (entrant) => {
          const target = this.warm.get(entrant.name) as Target;
          if (plan.caseWarmUpSeconds > 0)
            await this.unmeasured(matrixCase(name, 'warm', plan.caseWarmUpSeconds), target);
          return this.record(entrant, target, name, 'warm', round, matrixCase(name, 'warm', plan.warmSeconds));
        });
      }
      const { connections, seconds } = plan.saturation;
      await this.inTurn(round, 'saturation', async (entrant) => {
        const target = this.warm.get(entrant.name) as Target;
        if (!hasWrk) return undefined;
        if (plan.caseWarmUpSeconds > 0) await this.unmeasured(saturation(connections, plan.caseWarmUpSeconds), target);
        return this.record(
          entrant,
          target,
          `chat-${connections}`,
          'saturation',
          round,
          saturation(connections, seconds),
        );
      });
    }
  }

  /** k6 may be unable to send at the rate, so wrk also shows what each target can keep up for as long. */
  private async runRate(): Promise<void> {
    const { perSecond, seconds } = this.plan.rate;
    const { connections } = this.plan.saturation;
    const tooSlow = this.entrants.filter(({ name }) => {
      const peaks = this.measurements.filter(({ target, phase }) => target === name && phase === 'saturation');
      return peaks.length > 0 && median(peaks.map(({ load }) => load.succeeded / load.seconds)) < perSecond;
    });
    for (const { name, definition } of tooSlow) {
      this.omissions.push(
        `${definition?.title ?? name} was not run at ${perSecond} a second, which is above its saturation.`,
      );
    }
    const run = (name: string, generator: Generator, wanted: (entrant: Entrant) => boolean): Promise<void> =>
      this.inTurn(1, name, async (entrant) => {
        if (!wanted(entrant)) return undefined;
        return this.record(entrant, this.warm.get(entrant.name) as Target, name, 'rate', 1, generator);
      });
    await run(`chat-${perSecond}-per-second`, fixedRate(perSecond, seconds), (entrant) => !tooSlow.includes(entrant));
    const hasWrk = this.setting.versions.wrk !== null;
    await run(
      `chat-${connections}-for-${seconds}s`,
      saturation(connections, seconds),
      (entrant) =>
        hasWrk &&
        entrant.definition !== undefined &&
        (!tooSlow.includes(entrant) || ALWAYS_SUSTAINED.includes(entrant.name)),
    );
  }

  /** These come last, so that the provider is warm for all of them. */
  private async runCold(): Promise<void> {
    for (let round = 1; round <= this.plan.rounds; round++) {
      for (const name of this.plan.coldCases) {
        await this.inTurn(round, `${name} cold`, async (entrant) => {
          const target = await this.start(entrant);
          return this.record(entrant, target, name, 'cold', round, matrixCase(name, 'cold')).finally(() =>
            target.child?.stop(),
          );
        });
      }
    }
  }

  /** Each round starts with another target. One that breaks is dropped, and the others go on. */
  private async inTurn(
    round: number,
    label: string,
    step: (entrant: Entrant) => Promise<Measurement | void>,
  ): Promise<void> {
    for (const entrant of inOrderOf(round, this.entrants)) {
      try {
        const measurement = this.broken.has(entrant.name) ? undefined : await step(entrant);
        this.progress.step(round, entrant.name, label, measurement ?? undefined);
      } catch (error) {
        this.broken.set(entrant.name, (error as Error).message);
        this.progress.step(round, entrant.name, `${label}: ${(error as Error).message}`, undefined);
      }
    }
  }

  private async start({ definition }: Entrant): Promise<Target> {
    if (definition === undefined) return this.provider.direct;
    if (definition.service !== undefined && this.compose !== undefined)
      return this.compose.start(definition, this.setting.pinning?.target);
    return startTarget(definition, { upstream: this.provider.upstream, cores: this.setting.pinning?.target });
  }

  private async unmeasured(generator: Generator, target: Target): Promise<void> {
    await generator(target, this.setting.pinning?.load).result;
    await untilQuiet(target.child);
  }

  private async record(
    entrant: Entrant,
    target: Target,
    name: string,
    phase: Phase,
    round: number,
    generator: Generator,
  ): Promise<Measurement> {
    const observed = await measure(generator, target, this.provider, this.setting.pinning);
    const measurement = {
      target: entrant.name,
      case: name,
      phase,
      round,
      readyMs: phase === 'cold' ? target.readyMs : null,
      ...observed,
    };
    this.measurements.push(measurement);
    if (target.child?.alive === false) throw new Error('Its process ended under load.');
    return measurement;
  }
}
