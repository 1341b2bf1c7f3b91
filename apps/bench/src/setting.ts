import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync } from 'node:fs';
import { arch, availableParallelism, cpus, release, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { Cgroup } from './cgroup';
import { outputOf } from './children';
import { fill, isContainer, type AnyDefinition } from './definition';
import { versionOf } from './docker/compose';
import { ROOT } from './paths';
import { readSystemFile } from './process-tree';
import type { Setting, TargetInfo } from './results';
import { PATH_PLACEHOLDERS } from './target';

/** Describes this machine, and moves the benchmark's own process off the core that is reserved for the target. */
export function prepareSetting(isolated: boolean): Setting {
  const git = (args: string): string | undefined =>
    outputOf(fill(`git -c safe.directory='*' -C "{root}" ${args}`, { root: ROOT }));
  const changes = git('status --porcelain');
  const cgroup = new Cgroup('self');
  const hardware = {
    cpu: cpus()[0]?.model ?? null,
    cores: availableParallelism(),
    memoryBytes: totalmem(),
    system: `${type()} ${release().split('-')[0]} ${arch()}`,
  };
  return {
    commit: git('rev-parse HEAD') ?? null,
    uncommittedChanges: changes === undefined ? null : changes !== '',
    versions: {
      node: process.versions.node,
      k6: versionIn(outputOf('k6 version')),
      // `|| true` is needed because wrk exits with 1 after printing its version.
      wrk: versionIn(outputOf('command -v wrk >/dev/null && { wrk --version || true; }')),
    },
    hardware,
    pinning: pin(),
    limits: {
      openFiles: Number(outputOf('ulimit -n')) || null,
      memoryBytes: cgroup.memoryLimitBytes,
      cpuCores: cgroup.cpuLimitCores,
    },
    isolated,
  };
}

function pin(): Setting['pinning'] {
  const [first, ...rest] = coresIn(/^Cpus_allowed_list:\s*(\S+)/m.exec(readSystemFile('/proc/self/status') ?? '')?.[1]);
  if (first === undefined || rest.length === 0) return null;
  // The hyperthread sibling of the target's core stays idle, unless the load generator would then have no core.
  const siblings = coresIn(readSystemFile(`/sys/devices/system/cpu/cpu${first}/topology/thread_siblings_list`));
  const apart = rest.filter((core) => !siblings.includes(core));
  const load = apart.length > 0 ? apart : rest;
  return spawnSync('taskset', ['-apc', load.join(','), `${process.pid}`]).status === 0
    ? { target: [first], load }
    : null;
}

/** Parses a CPU list such as `0-3,8`. */
function coresIn(list: string | undefined): number[] {
  return [...(list ?? '').matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, from, to = from]) =>
    Array.from({ length: Number(to) - Number(from) + 1 }, (_, i) => Number(from) + i),
  );
}

function versionIn(output: string | undefined): string | null {
  return output === undefined ? null : (/\d+\.\d+(?:\.\d+)?/.exec(output)?.[0] ?? 'unknown');
}

/**
 * Describes a target. A target is available if its `version` command succeeds, or for a container if Docker responds.
 */
export function describeTarget(definition: AnyDefinition, hasEngine = false): TargetInfo {
  const run = (command: string | undefined): string | undefined =>
    command && outputOf(fill(command, PATH_PLACEHOLDERS));
  const version = versionIn(isContainer(definition) ? versionOf(definition.service) : run(definition.version));
  const absence = isContainer(definition) && !hasEngine ? 'no local Docker engine responds' : null;
  const paths = version === null || isContainer(definition) ? undefined : run(definition.installed);
  const notes = [
    definition.untested === 'true' && 'Its definition is marked as untested.',
    version !== null &&
      definition.pinned !== undefined &&
      version !== definition.pinned &&
      `Its definition was written for ${definition.pinned}.`,
    definition.notes,
  ];
  return {
    name: definition.name,
    title: definition.title,
    unavailable: version === null ? 'not installed' : absence,
    version,
    installedBytes: paths ? sizeOf(paths.split('\n')) : null,
    notes: notes.filter(Boolean).join(' ') || null,
    definition,
  };
}

/** Returns the total size of the files under `paths`. A file counts once, even if several of the paths contain it. */
function sizeOf(paths: string[]): number | null {
  const seen = new Set<string>();
  let total = 0;
  for (const path of paths) {
    const stats = seen.has(path) ? undefined : lstatSync(path, { throwIfNoEntry: false });
    seen.add(path);
    if (stats?.isDirectory()) paths.push(...readdirSync(path).map((name) => join(path, name)));
    else total += stats?.size ?? 0;
  }
  return total || null;
}
