// Loaded into the gateway by `npm run soak`. It adds no timer or socket, and does nothing until SIGUSR2.
import { renameSync, writeFileSync } from 'node:fs';
import { getHeapCodeStatistics, queryObjects } from 'node:v8';
import { isMainThread } from 'node:worker_threads';

export interface Inside {
  readonly heapBytes: number;
  /** The part of the heap that is compiled code. */
  readonly codeBytes: number;
  readonly bufferBytes: number;
  readonly timers: number;
}

function look(file: string): void {
  const sample = setTimeout(() => undefined);
  clearTimeout(sample);
  // Node lists only the timers that keep it alive, and most of the gateway's do not. This finds all in the heap.
  const timers = queryObjects(sample.constructor, { format: 'count' });
  // Buffers are freed one collection after their owners.
  for (let i = 0; i < 2; i++) globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const { code_and_metadata_size: compiled, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  const inside: Inside = { heapBytes: heapUsed, codeBytes: compiled + bytecode, bufferBytes: arrayBuffers, timers };
  writeFileSync(`${file}.part`, JSON.stringify(inside));
  renameSync(`${file}.part`, file);
}

const { SOAK_READING_FILE: file, SOAK_MEMORY_LIMIT: limit } = process.env;
if (isMainThread && file !== undefined) process.on('SIGUSR2', () => look(file));
// What Node would read from a container's control group.
if (limit !== undefined) process.constrainedMemory = (): number => Number(limit);
