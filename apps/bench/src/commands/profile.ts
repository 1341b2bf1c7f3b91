import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bundledFiles } from '../bundled-files';
import { readDefinition } from '../definition';
import { matrixCase, saturation } from '../load';
import { Provider } from '../provider';
import { markdownTable, number } from '../report/format';
import { prepareSetting } from '../setting';
import { startTarget } from '../target';

const SHOWN = 25;

/**
 * Profiles a warm Sluice under one case, or under saturation. CPU and allocations are recorded in separate passes,
 * since each profiler distorts the other's results.
 */
export async function profile(name: string, seconds: number): Promise<number> {
  const generator = name === 'saturation' ? saturation(64, seconds) : matrixCase(name, 'warm', seconds);
  const { pinning } = prepareSetting(false);
  const folder = mkdtempSync(join(tmpdir(), 'sluice-profile-'));
  const sluice = readDefinition('sluice');
  const env = {
    ...sluice.env,
    PROFILE_FOLDER: folder,
    NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, '../profile-hook.js'))}`,
  };
  const provider = await Provider.start(pinning?.load);
  // The gateway gets every core. On a single core the profiler's sampling thread could run only during system calls,
  // and would see little else.
  const cores = pinning === null ? undefined : [...pinning.target, ...pinning.load];
  const target = await startTarget({ ...sluice, env }, { upstream: provider.upstream, cores });

  for (const file of [undefined, 'cpu.cpuprofile', 'heap.heapprofile']) {
    console.error(file === undefined ? 'Warming up' : `Recording ${file}`);
    const { failed } = await generator(target, pinning?.load).result;
    if (failed > 0) throw new Error(`${failed} requests failed, so the profile would mislead.`);
    target.child.process.kill('SIGUSR2');
    while (file !== undefined && target.child.alive && !existsSync(join(folder, file))) await sleep(50);
  }
  console.log(
    `${hottestFunctions(JSON.parse(readFileSync(join(folder, 'cpu.cpuprofile'), 'utf8')) as Profiler.Profile)}\n`,
  );
  console.log(`The profiles are in ${folder}, and open in Chrome's developer tools.`);
  return 0;
}

function hottestFunctions({ nodes }: Profiler.Profile): string {
  const hits = new Map<string, number>();
  const fileOf = bundledFiles();
  for (const { callFrame, hitCount = 0 } of nodes) {
    const location = `${callFrame.functionName || '(anonymous)'} ${fileOf(callFrame)}`;
    if (callFrame.functionName !== '(idle)') hits.set(location, (hits.get(location) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
  const rows = [...hits]
    .sort(([, a], [, b]) => b - a)
    .slice(0, SHOWN)
    .map(([location, count]) => [number((100 * count) / total), location]);
  return markdownTable({ head: ['% of CPU', 'Function'], rows });
}
