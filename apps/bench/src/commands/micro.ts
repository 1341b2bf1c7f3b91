import { join } from 'node:path';
import { Child, scratchFolder } from '../children';
import type { MicroResult } from '../micro/main';
import { Provider } from '../provider';
import { markdownTable, number } from '../report/format';

/** Runs the microbenchmarks in a child process. The child's stdout, which carries the gateway's log, is discarded. */
export async function micro(filter: string, milliseconds: number): Promise<number> {
  const provider = await Provider.start(undefined);
  // A young generation this large lets allocations be counted without a garbage collection in between.
  const flags = ['--expose-gc', '--min-semi-space-size=64', '--max-semi-space-size=64'];
  const command = [
    process.execPath,
    ...flags,
    join(__dirname, '../micro/main.js'),
    provider.upstream.baseUrl,
    filter,
    `${milliseconds}`,
  ];
  const child = new Child({
    command,
    folder: scratchFolder(),
    cores: undefined,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const rows: string[][] = [];
  child.process.on('message', ({ name, micros, margin, heapBytes, bufferBytes }: MicroResult) => {
    console.error(`Measured ${name}`);
    rows.push([name, `${number(micros)} ±${margin.toFixed(1)}%`, number(heapBytes), number(bufferBytes)]);
  });
  if ((await child.exited) !== 0) return 1;
  if (rows.length === 0) throw new Error(`No microbenchmark has "${filter}" in its name.`);
  console.log(markdownTable({ head: ['Operation', 'µs', 'Heap bytes', 'Buffer bytes'], rows }));
  return 0;
}
