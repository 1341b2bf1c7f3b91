import type { Measurement, Sample } from './results';

/** Samples resource use, counting from the moment that the sampler is created. */
export interface Sampler {
  readonly samples: readonly Sample[];
  sample(): void | Promise<void>;
}

/** A process tree or a container that the benchmark has started. */
export interface RunningInstance {
  readonly alive: boolean;
  sampler(): Sampler;
  /** Starts watching the instance. The returned function reports on the time since this call. */
  watch(): () => Promise<Pick<Measurement, 'cgroup' | 'container'>>;
  stop(): Promise<void>;
}
