import type { ContainerInfo, Sample } from '../results';
import type { RunningInstance, Sampler } from '../running-instance';
import type { Engine } from './engine';

interface ContainerDetails {
  readonly Image: string;
  readonly Config: { readonly Image: string };
  readonly RestartCount: number;
  readonly State: { readonly Running: boolean; readonly OOMKilled: boolean };
  readonly NetworkSettings: { readonly Ports: Record<string, { HostPort: string }[] | null> };
}

interface Image {
  readonly Id: string;
  readonly RepoDigests: readonly string[] | null;
  readonly Size: number;
  readonly Architecture: string;
}

/** Docker's statistics for a container. The statistics are empty once the container has stopped. */
interface Stats {
  readonly cpu_stats: { readonly cpu_usage: { readonly total_usage: number } };
  readonly memory_stats: { readonly usage?: number; readonly stats?: Record<string, number | undefined> };
  readonly pids_stats: { readonly current?: number };
  readonly networks?: Record<string, { readonly rx_bytes: number; readonly tx_bytes: number }>;
}

/** A started container, observed through Docker's API. */
export class Container implements RunningInstance {
  alive = true;

  private constructor(
    private readonly engine: Engine,
    private readonly path: string,
    readonly origin: string,
    private readonly image: Omit<ContainerInfo, 'restarts' | 'oomKilled'>,
    readonly stop: () => Promise<void>,
  ) {}

  static async open(engine: Engine, id: string, stop: () => Promise<void>): Promise<Container> {
    const path = `/containers/${id}`;
    const { Image, Config, NetworkSettings } = await engine.call<ContainerDetails>(`${path}/json`);
    const { Id, RepoDigests, Size, Architecture } = await engine.call<Image>(`/images/${Image}/json`);
    const { Arch } = await engine.call<{ Arch: string }>('/version');
    const port = Object.values(NetworkSettings.Ports).find((bindings) => bindings?.length)?.[0]?.HostPort;
    if (port === undefined) throw new Error(`The container of ${Config.Image} has stopped, or publishes no port.`);
    const image = {
      image: Config.Image,
      // An image that was built locally and never pushed has an id but no digest.
      digest: RepoDigests?.[0]?.split('@')[1] ?? Id,
      imageBytes: Size,
      emulated: Architecture === Arch ? null : `${Architecture} on ${Arch}`,
    };
    return new Container(engine, path, `http://127.0.0.1:${port}`, image, stop);
  }

  sampler(): Sampler {
    const samples: Sample[] = [];
    const startedAt = performance.now();
    let first: Sample | undefined;
    const sample = async (): Promise<void> => {
      const stats = await this.engine
        .call<Stats>(`${this.path}/stats?stream=false&one-shot=true`)
        .catch(() => undefined);
      const now = stats && totalsOf(stats, Math.round(performance.now() - startedAt));
      if (now === undefined) return;
      first ??= now;
      const since = (name: 'cpuMs' | 'readBytes' | 'writtenBytes'): number => (now[name] ?? 0) - (first?.[name] ?? 0);
      samples.push({
        ...now,
        cpuMs: since('cpuMs'),
        readBytes: since('readBytes'),
        writtenBytes: since('writtenBytes'),
      });
    };
    return { samples, sample };
  }

  watch(): ReturnType<RunningInstance['watch']> {
    return async () => {
      const { RestartCount, State } = await this.engine.call<ContainerDetails>(`${this.path}/json`);
      this.alive = State.Running && RestartCount === 0;
      return { cgroup: null, container: { ...this.image, restarts: RestartCount, oomKilled: State.OOMKilled } };
    };
  }
}

function totalsOf({ cpu_stats, memory_stats, pids_stats, networks = {} }: Stats, atMs: number): Sample | undefined {
  const { usage, stats } = memory_stats;
  if (usage === undefined) return undefined;
  const interfaces = Object.values(networks);
  return {
    atMs,
    cpuMs: cpu_stats.cpu_usage.total_usage / 1e6,
    // Memory is computed as `docker stats` does, without the page cache that the kernel could reclaim.
    rssBytes: usage - (stats?.total_inactive_file ?? stats?.inactive_file ?? 0),
    threads: pids_stats.current ?? 0,
    readBytes: interfaces.reduce((sum, { rx_bytes }) => sum + rx_bytes, 0),
    writtenBytes: interfaces.reduce((sum, { tx_bytes }) => sum + tx_bytes, 0),
    diskWrittenBytes: null,
  };
}
