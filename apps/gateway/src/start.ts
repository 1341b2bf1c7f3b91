import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import type * as Serve from './serve';

/** Node's cache of their compiled code holds only while V8's flags are as they began. */
const BUILT_IN = ['assert', 'crypto', 'fs/promises', 'http', 'http2', 'https', 'os', 'worker_threads', 'zlib'];

/** Loads and starts the gateway. The build puts a bundle in place of `serve.js`. */
export async function start(...given: Parameters<typeof Serve.serve>): Promise<void> {
  // `import` would search the whole bundle for its exports.
  const load = createRequire(__filename);
  for (const name of BUILT_IN) load(`node:${name}`);
  // Nearly all that a start allocates survives, which V8 takes as a reason to grow its young generation for good.
  setFlagsFromString('--semi-space-growth-factor=1');
  await (load('./serve.js') as typeof Serve).serve(...given);
  setFlagsFromString('--semi-space-growth-factor=2');
  // Little survives a request, so waking other threads to copy it costs more than it saves.
  setFlagsFromString('--no-parallel-scavenge');
}
