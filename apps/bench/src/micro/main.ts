import { GCProfiler, getHeapStatistics } from 'node:v8';
import { Bench } from 'tinybench';
import { gatewayOperations } from './gateway-operations';
import { libraryOperations, type Operation } from './library-operations';

export interface MicroResult {
  readonly name: string;
  readonly micros: number;
  /** The relative margin of error, in percent. */
  readonly margin: number;
  /** The heap bytes allocated by one run, or `null` if a garbage collection invalidated the count. */
  readonly heapBytes: number | null;
  readonly bufferBytes: number | null;
}

type Allocations = Pick<MicroResult, 'heapBytes' | 'bufferBytes'>;

const MAX_TRIES = 5;

/** Wraps an operation in a batch, because reading the clock takes as long as the fastest operations do. */
function batched({ run, batch }: Operation): () => unknown {
  if (run.constructor.name === 'AsyncFunction') {
    return async () => {
      for (let i = 0; i < batch; i++) await run();
    };
  }
  return () => {
    for (let i = 0; i < batch; i++) run();
  };
}

async function measure(operation: Operation, time: number): Promise<MicroResult> {
  const { name, batch } = operation;
  const runBatch = batched(operation);
  const [task] = await new Bench({ time, warmupTime: time, iterations: 4, warmupIterations: 4, throws: true })
    .add(name, runBatch)
    .run();
  const { mean = NaN, rme = NaN } = task?.result?.latency ?? {};

  let allocated: Allocations | undefined;
  for (let tries = 0; tries < MAX_TRIES && allocated === undefined; tries++)
    allocated = await countAllocations(runBatch, batch);
  return { name, micros: (mean * 1000) / batch, margin: rme, heapBytes: null, bufferBytes: null, ...allocated };
}

/** Returns what one run allocates, or `undefined` if a garbage collection invalidated the count. */
async function countAllocations(runBatch: () => unknown, batch: number): Promise<Allocations | undefined> {
  const batches = 4;
  globalThis.gc?.();
  globalThis.gc?.();
  const collections = new GCProfiler();
  collections.start();
  const [buffers, heap] = [process.memoryUsage().arrayBuffers, getHeapStatistics().used_heap_size];
  for (let i = 0; i < batches; i++) await runBatch();
  const grown = [getHeapStatistics().used_heap_size - heap, process.memoryUsage().arrayBuffers - buffers];
  if (collections.stop().statistics.length > 0) return undefined;
  const [heapBytes = null, bufferBytes = null] = grown.map((bytes) => Math.round(bytes / batches / batch));
  return { heapBytes, bufferBytes };
}

async function main([providerUrl = '', filter = '', time = '']: string[]): Promise<void> {
  for (const operation of [...libraryOperations(), ...(await gatewayOperations(providerUrl))]) {
    if (!operation.name.includes(filter)) continue;
    const result = await measure(operation, Number(time));
    await new Promise((resolve) => process.send?.(result, resolve));
  }
  process.exit(0);
}

void main(process.argv.slice(2));
