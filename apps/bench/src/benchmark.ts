import { isContainer, type AnyDefinition } from './definition';
import type { Compose } from './docker/compose';
import { fixedRate, matrixCase, saturation, type Generator } from './load';
import { measure, waitUntilIdle } from './measure';
import { rotated } from './plan';
import type { Progress } from './progress';
import { Provider } from './provider';
import type { Measurement, Phase, Plan, Setting } from './results';
import { median } from './statistics';
import { startTarget, type Target } from './target';

/** A target to measure. The `direct` baseline has no definition, since it has no process. */
export interface Candidate {
  readonly name: string;
  readonly definition: AnyDefinition | undefined;
}

/**
 * Targets that get the sustained wrk run even if they cannot reach the fixed rate. On slow hardware, the report then
 * still shows Sluice's throughput beside that of a plain proxy.
 */
const ALWAYS_SUSTAINED = ['sluice', 'nginx'];

/**
 * Runs a plan. Within each case the targets are measured in rotation, so that drift in the machine's speed affects all
 * of them equally.
 */
export class Benchmark {
  readonly measurements: Measurement[] = [];
  readonly omissions: string[] = [];
  /** The error message of each target that failed and was dropped, by the target's name. */
  readonly broken = new Map<string, string>();
  private readonly warm = new Map<string, Target>();

  private constructor(
    private readonly plan: Plan,
    private readonly setting: Setting,
    private readonly candidates: readonly Candidate[],
    private readonly provider: Provider,
    private readonly progress: Progress,
    private readonly compose: Compose | undefined,
  ) {}

  static async run(
    plan: Plan,
    setting: Setting,
    candidates: readonly Candidate[],
    progress: Progress,
    compose?: Compose,
  ): Promise<Benchmark> {
    const tls = candidates.some(({ definition: each }) => each && !isContainer(each) && each.provider_tls === 'true');
    const provider = await Provider.start(setting.pinning?.load, { compose, tls });
    const benchmark = new Benchmark(plan, setting, candidates, provider, progress, compose);
    await benchmark.runWarm();
    await benchmark.runRate();
    for (const target of benchmark.warm.values()) await target.child?.stop();
    await benchmark.runCold();
    await benchmark.provider.child.stop();
    return benchmark;
  }

  static steps({ rounds, cases, coldCases }: Plan, candidates: number): number {
    return candidates * (rounds * (cases.length + coldCases.length + 1) + 3);
  }

  /** Runs the warm cases. Each target keeps one process throughout, which is idle while the others are measured. */
  private async runWarm(): Promise<void> {
    const { plan } = this;
    const hasWrk = this.setting.versions.wrk !== null;
    if (!hasWrk) this.omissions.push('Saturation was not measured, because wrk is not installed.');
    await this.forEachCandidate(0, 'warming up', async (candidate) => {
      const target = await this.start(candidate);
      this.warm.set(candidate.name, target);
      const seconds = plan.processWarmUpSeconds;
      if (seconds > 0)
        await this.warmUp(hasWrk ? saturation(16, seconds) : matrixCase('chat-16', 'warm', seconds), target);
    });
    for (let round = 1; round <= plan.rounds; round++) {
      for (const name of plan.cases) {
        await this.forEachCandidate(round, `${name} warm`, async (candidate) => {
          const target = this.warm.get(candidate.name) as Target;
          if (plan.caseWarmUpSeconds > 0) await this.warmUp(matrixCase(name, 'warm', plan.caseWarmUpSeconds), target);
          return this.record(candidate, target, name, 'warm', round, matrixCase(name, 'warm', plan.warmSeconds));
        });
      }
      const { connections, seconds } = plan.saturation;
      await this.forEachCandidate(round, 'saturation', async (candidate) => {
        const target = this.warm.get(candidate.name) as Target;
        if (!hasWrk) return undefined;
        if (plan.caseWarmUpSeconds > 0) await this.warmUp(saturation(connections, plan.caseWarmUpSeconds), target);
        return this.record(
          candidate,
          target,
          `chat-${connections}`,
          'saturation',
          round,
          saturation(connections, seconds),
        );
      });
    }
  }

  /**
   * Runs the fixed-rate phase. k6 may be unable to send at that rate, so wrk also measures the throughput that each
   * target sustains for the same duration.
   */
  private async runRate(): Promise<void> {
    const { perSecond, seconds } = this.plan.rate;
    const { connections } = this.plan.saturation;
    const tooSlow = this.candidates.filter(({ name }) => {
      const peaks = this.measurements.filter(({ target, phase }) => target === name && phase === 'saturation');
      return peaks.length > 0 && median(peaks.map(({ load }) => load.succeeded / load.seconds)) < perSecond;
    });
    for (const { name, definition } of tooSlow) {
      this.omissions.push(
        `${definition?.title ?? name} was not run at ${perSecond} a second, which is above its saturation.`,
      );
    }
    const run = (name: string, generator: Generator, wanted: (candidate: Candidate) => boolean): Promise<void> =>
      this.forEachCandidate(1, name, async (candidate) => {
        if (!wanted(candidate)) return undefined;
        return this.record(candidate, this.warm.get(candidate.name) as Target, name, 'rate', 1, generator);
      });
    await run(
      `chat-${perSecond}-per-second`,
      fixedRate(perSecond, seconds),
      (candidate) => !tooSlow.includes(candidate),
    );
    const hasWrk = this.setting.versions.wrk !== null;
    await run(
      `chat-${connections}-for-${seconds}s`,
      saturation(connections, seconds),
      (candidate) =>
        hasWrk &&
        candidate.definition !== undefined &&
        (!tooSlow.includes(candidate) || ALWAYS_SUSTAINED.includes(candidate.name)),
    );
  }

  /** Runs the cold cases. They come last, so that the provider is warm for all of them. */
  private async runCold(): Promise<void> {
    for (let round = 1; round <= this.plan.rounds; round++) {
      for (const name of this.plan.coldCases) {
        await this.forEachCandidate(round, `${name} cold`, async (candidate) => {
          const target = await this.start(candidate);
          return this.record(candidate, target, name, 'cold', round, matrixCase(name, 'cold')).finally(() =>
            target.child?.stop(),
          );
        });
      }
    }
  }

  /**
   * Runs `step` for each candidate, starting with a different one in each round. A candidate that throws is dropped,
   * and the others continue.
   */
  private async forEachCandidate(
    round: number,
    label: string,
    step: (candidate: Candidate) => Promise<Measurement | void>,
  ): Promise<void> {
    for (const candidate of rotated(round, this.candidates)) {
      try {
        const measurement = this.broken.has(candidate.name) ? undefined : await step(candidate);
        this.progress.step(round, candidate.name, label, measurement ?? undefined);
      } catch (error) {
        this.broken.set(candidate.name, (error as Error).message);
        this.progress.step(round, candidate.name, `${label}: ${(error as Error).message}`, undefined);
      }
    }
  }

  private async start({ definition }: Candidate): Promise<Target> {
    if (definition === undefined) return this.provider.direct;
    const cores = this.setting.pinning?.target;
    // A container is a candidate only if an engine responds, so there is a Compose project.
    if (isContainer(definition)) return (this.compose as Compose).start(definition, cores);
    return startTarget(definition, { upstream: this.provider.upstream, cores });
  }

  private async warmUp(generator: Generator, target: Target): Promise<void> {
    await generator(target, this.setting.pinning?.load).result;
    await waitUntilIdle(target.child);
  }

  private async record(
    candidate: Candidate,
    target: Target,
    name: string,
    phase: Phase,
    round: number,
    generator: Generator,
  ): Promise<Measurement> {
    const observed = await measure(generator, target, this.provider, this.setting.pinning);
    const measurement = {
      target: candidate.name,
      case: name,
      phase,
      round,
      readyMs: phase === 'cold' ? target.readyMs : null,
      ...observed,
    };
    this.measurements.push(measurement);
    if (target.child?.alive === false) throw new Error('The target process exited under load.');
    return measurement;
  }
}
