import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The content of `results.json`. A value that was not measured is `null`. */
export interface Results {
  readonly format: 1;
  readonly startedAt: string;
  readonly plan: Plan;
  readonly setting: Setting;
  readonly targets: readonly TargetInfo[];
  readonly measurements: readonly Measurement[];
  /** Sentences that say what was not measured, and why. */
  readonly omissions: readonly string[];
}

export interface Plan {
  readonly mode: string;
  readonly rounds: number;
  readonly cases: readonly string[];
  readonly coldCases: readonly string[];
  /** The duration of the small-chat warm-up that each long-lived process gets once, before any measurement. */
  readonly processWarmUpSeconds: number;
  /** The duration of the warm-up before each warm measurement, which uses the case's own load. */
  readonly caseWarmUpSeconds: number;
  readonly warmSeconds: number;
  readonly saturation: { readonly connections: number; readonly seconds: number };
  readonly rate: { readonly perSecond: number; readonly seconds: number };
}

/** The conditions of a run: the commit, tool versions, hardware, CPU pinning and resource limits. */
export interface Setting {
  readonly commit: string | null;
  readonly uncommittedChanges: boolean | null;
  readonly versions: Readonly<Record<'node' | 'k6' | 'wrk', string | null>>;
  readonly hardware: {
    readonly cpu: string | null;
    readonly cores: number;
    readonly memoryBytes: number;
    readonly system: string;
  };
  readonly pinning: { readonly target: readonly number[]; readonly load: readonly number[] } | null;
  readonly limits: {
    readonly openFiles: number | null;
    readonly memoryBytes: number | null;
    readonly cpuCores: number | null;
  };
  readonly isolated: boolean;
}

export interface TargetInfo {
  readonly name: string;
  readonly title: string;
  /** The reason that the target could not be run, or `null` if it could. */
  readonly unavailable: string | null;
  readonly version: string | null;
  readonly installedBytes: number | null;
  readonly notes: string | null;
  /** The target's definition, with its placeholders unfilled. */
  readonly definition: object | null;
}

export interface Percentiles {
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
  readonly p999: number;
  readonly max: number;
}

export interface LoadResult {
  readonly succeeded: number;
  readonly failed: number;
  readonly dropped: number | null;
  readonly seconds: number;
  readonly lastByteMs: Percentiles | null;
  readonly firstByteMs: Percentiles | null;
  readonly bytesSent: number | null;
  readonly bytesReceived: number | null;
}

/** The resource use of a process tree at one moment. Counters run from the start of the measurement. */
export interface Sample {
  readonly atMs: number;
  readonly cpuMs: number;
  readonly rssBytes: number;
  readonly threads: number;
  /** The bytes that passed through `read` calls, including on sockets. `writtenBytes` is the same for `write`. */
  readonly readBytes: number | null;
  readonly writtenBytes: number | null;
  readonly diskWrittenBytes: number | null;
}

export interface CgroupStats {
  /** True if the benchmark itself is in the same cgroup, so that the figures are not the target's alone. */
  readonly shared: boolean;
  readonly peakBytes: number | null;
  readonly throttledMs: number | null;
  readonly oomKills: number | null;
}

export interface ContainerInfo {
  readonly image: string;
  readonly digest: string;
  readonly imageBytes: number;
  /** The two architectures, such as `amd64 on arm64`, if the image runs under emulation. */
  readonly emulated: string | null;
  /** Docker's restart count. Like `oomKilled`, it covers the time since the container was created. */
  readonly restarts: number;
  readonly oomKilled: boolean;
}

export type Phase = 'cold' | 'warm' | 'saturation' | 'rate';

/** The bottleneck on throughput. `demand` means that nothing was saturated. */
export type Bottleneck = 'target' | 'load generator' | 'provider' | 'demand';

export interface Measurement {
  readonly target: string;
  readonly case: string;
  readonly phase: Phase;
  readonly round: number;
  /** The start-up time, or `null` unless the process was started for this measurement. */
  readonly readyMs: number | null;
  readonly load: LoadResult;
  /**
   * The provider's own count of completed requests. A count below `load.succeeded` means that some responses did not
   * come from the provider.
   */
  readonly providerCompleted: number;
  readonly samples: readonly Sample[] | null;
  readonly cgroup: CgroupStats | null;
  /** Present only for a container. The samples then come from Docker, and their byte counts are network traffic. */
  readonly container?: ContainerInfo;
  /** The number of cores that each party used, as the median over the samples. */
  readonly busy: Readonly<Record<'target' | 'generator' | 'provider', number | null>>;
  readonly limit: Bottleneck | null;
}

/** Reads the results from `path`, which is a results file or its folder. */
export function readResults(path: string): Results {
  const file = statSync(path).isDirectory() ? join(path, 'results.json') : path;
  let results: Partial<Results> | null;
  try {
    results = JSON.parse(readFileSync(file, 'utf8')) as Partial<Results> | null;
  } catch (error) {
    throw new Error(`${file} cannot be read as JSON: ${(error as Error).message}`, { cause: error });
  }
  if (results?.format !== 1 || !Array.isArray(results.measurements))
    throw new Error(`${file} is not a benchmark's results in format 1.`);
  return results as Results;
}

export function faultsOf({ load, providerCompleted, container }: Measurement): string[] {
  return [
    load.failed > 0 && `${load.failed} failed`,
    load.succeeded === 0 && 'none succeeded',
    providerCompleted < load.succeeded &&
      `${load.succeeded - providerCompleted} answers did not come from the provider`,
    (container?.restarts ?? 0) > 0 && 'its container was restarted',
    container?.oomKilled === true && 'killed for memory',
  ].filter((fault) => fault !== false);
}
