import { setTimeout as sleep } from 'node:timers/promises';
import type { Generator } from './load';
import type { Provider } from './provider';
import type { Bottleneck, Measurement, Sample, Setting } from './results';
import type { RunningInstance } from './running-instance';
import { median } from './statistics';
import type { Target } from './target';

const SAMPLE_MS = 250;
const IDLE_POLL_MS = 100;
const MAX_IDLE_POLLS = 50;
/** The utilisation at which a core counts as the bottleneck. The remainder goes to the kernel and to sampling. */
const SATURATED = 0.85;

export type Observation = Pick<
  Measurement,
  'load' | 'providerCompleted' | 'samples' | 'cgroup' | 'container' | 'busy' | 'limit'
>;

/** Runs one load against one target, while sampling the target, the load generator and the provider. */
export async function measure(
  generator: Generator,
  target: Target,
  provider: Provider,
  pinning: Setting['pinning'],
): Promise<Observation> {
  const completedBefore = await provider.completed();
  const report = target.child?.watch();
  const own = target.child?.sampler();
  // The first sample is awaited because it must precede the load, and Docker takes a moment to respond.
  await own?.sample();
  const load = generator(target, pinning?.load);
  const others = { generator: load.child.sampler(), provider: provider.child.sampler() };
  for (const sampler of Object.values(others)) void sampler.sample();
  const timer = setInterval(
    () => [own, ...Object.values(others)].forEach((sampler) => void sampler?.sample()),
    SAMPLE_MS,
  );
  const result = await load.result.finally(() => clearInterval(timer));
  const samples = own?.samples ?? [];
  const busy = {
    target: coresInUse(samples, result.seconds),
    generator: coresInUse(others.generator.samples, result.seconds),
    provider: coresInUse(others.provider.samples, result.seconds),
  };
  await waitUntilIdle(target.child);
  await own?.sample();
  return {
    load: result,
    providerCompleted: (await provider.completed()) - completedBefore,
    samples: samples.length > 1 ? samples : null,
    ...((await report?.()) ?? { cgroup: null }),
    busy,
    limit: pinning === null ? null : bottleneckOf(busy, pinning.load.length),
  };
}

/**
 * Waits for a target to go idle. Work that the target defers until after its responses, such as logging, is part of its
 * cost, and must not overlap with the next target's measurement on the same core.
 */
export async function waitUntilIdle(child: RunningInstance | undefined): Promise<void> {
  const sampler = child?.sampler();
  await sampler?.sample();
  for (let waits = 0; waits < MAX_IDLE_POLLS; waits++) {
    await sleep(IDLE_POLL_MS);
    await sampler?.sample();
    const [before, now] = sampler?.samples.slice(-2) ?? [];
    if (before === undefined || now === undefined || now.cpuMs - before.cpuMs < IDLE_POLL_MS / 10) return;
  }
}

/**
 * Returns the median number of cores in use during the load, or `null` with too few samples. The median excludes the
 * load generator's start-up.
 */
function coresInUse(all: readonly Sample[], seconds: number): number | null {
  const samples = all.filter(({ atMs }) => atMs <= seconds * 1000);
  const shares = samples.slice(1).map((sample, i) => {
    const before = samples[i] as Sample;
    return (sample.cpuMs - before.cpuMs) / (sample.atMs - before.atMs);
  });
  return shares.length < 4 ? null : median(shares);
}

export function bottleneckOf(
  { target, generator, provider }: Measurement['busy'],
  loadCores: number,
): Bottleneck | null {
  if (generator === null || provider === null) return null;
  if ((target ?? 0) >= SATURATED) return 'target';
  // The provider is single-threaded, so it saturates at one core however many it is given.
  if (provider >= SATURATED) return 'provider';
  if (generator + provider >= SATURATED * loadCores) return generator >= provider ? 'load generator' : 'provider';
  return 'demand';
}
