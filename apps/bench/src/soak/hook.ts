// `npm run soak` preloads this file into each of the gateway's processes and threads. The hook adds no timer or socket,
// and does nothing until it receives SIGUSR2.
import { renameSync, writeFileSync } from 'node:fs';
import { getHeapCodeStatistics, queryObjects } from 'node:v8';
import { BroadcastChannel, isMainThread } from 'node:worker_threads';

export interface HeapStats {
  readonly heapBytes: number;
  /** The part of the heap that is compiled code. */
  readonly codeBytes: number;
  readonly bufferBytes: number;
  readonly timers: number;
}

const THREADS_COLLECT_MS = 300;
const threads = new BroadcastChannel('collect-garbage').unref();

/** Two collections are needed, because a buffer is freed one collection after its owner. */
function collectGarbage(): void {
  for (let i = 0; i < 2; i++) globalThis.gc?.();
}

function writeHeapStats(file: string): void {
  // A buffer that was transferred to a worker thread counts here until that thread collects it.
  threads.postMessage(undefined);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, THREADS_COLLECT_MS);
  const sample = setTimeout(() => undefined);
  clearTimeout(sample);
  // Timers are counted in the heap, because Node lists only those that keep the process alive, and most of the
  // gateway's do not.
  const timers = queryObjects(sample.constructor, { format: 'count' });
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const { code_and_metadata_size: compiled, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  const stats: HeapStats = { heapBytes: heapUsed, codeBytes: compiled + bytecode, bufferBytes: arrayBuffers, timers };
  writeFileSync(`${file}.part`, JSON.stringify(stats));
  renameSync(`${file}.part`, file);
}

const { SOAK_READING_FOLDER: folder, SOAK_MEMORY_LIMIT: limit } = process.env;
if (!isMainThread) threads.onmessage = collectGarbage;
if (isMainThread && folder !== undefined)
  process.on('SIGUSR2', () => writeHeapStats(`${folder}/heap-${process.pid}.json`));
// The override reports the limit that Node would read from a container's cgroup.
if (limit !== undefined) process.constrainedMemory = (): number => Number(limit);
