// `bench profile` preloads this file into the gateway. Each SIGUSR2 advances one step: from warm-up to the CPU profile,
// then to the allocation profile, and then to the end.
import { once } from 'node:events';
import { renameSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';

function save(name: string, profile: unknown): void {
  const file = join(process.env.PROFILE_FOLDER ?? '.', name);
  writeFileSync(`${file}.part`, JSON.stringify(profile));
  renameSync(`${file}.part`, file);
}

async function record(): Promise<void> {
  await once(process, 'SIGUSR2');
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: 250 });
  await session.post('Profiler.start');

  await once(process, 'SIGUSR2');
  save('cpu.cpuprofile', (await session.post('Profiler.stop')).profile);
  // By default the profile shows only live objects, and a finished request leaves none.
  const everything = {
    samplingInterval: 32_768,
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  };
  await session.post('HeapProfiler.startSampling', everything);

  await once(process, 'SIGUSR2');
  save('heap.heapprofile', (await session.post('HeapProfiler.stopSampling')).profile);
}

void record();
