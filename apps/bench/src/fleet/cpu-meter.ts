import { ProcessTree } from '../process-tree';

/** CPU microseconds for each request. A store that is not in use has zero. */
export type Cost = Readonly<Record<'gateway' | 'postgres' | 'valkey' | 'total', number>>;

export interface MeteredProcesses {
  readonly gateways: readonly (number | undefined)[];
  readonly postgres: number | undefined;
  readonly valkey: number | undefined;
}

const SAMPLE_MS = 500;

/** Starts counting CPU time. The returned function stops, and divides the time by a number of requests. */
export function meterCpu({ gateways, postgres, valkey }: MeteredProcesses): (requests: number) => Cost {
  const parts = [gateways, [postgres], [valkey]].map((pids) => pids.map((pid) => new ProcessTree(pid)));
  const sample = (): void => parts.flat().forEach((tree) => tree.sample());
  sample();
  // A process or thread that exits takes its CPU time with it, so the trees are sampled throughout.
  const timer = setInterval(sample, SAMPLE_MS);
  return (requests) => {
    clearInterval(timer);
    sample();
    const [gateway = 0, postgres = 0, valkey = 0] = parts.map(
      (trees) => (1000 * trees.reduce((sum, { samples }) => sum + (samples.at(-1)?.cpuMs ?? 0), 0)) / requests,
    );
    return { gateway, postgres, valkey, total: gateway + postgres + valkey };
  };
}
