import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { limitHeapGrowth } from './heap-growth';
import type * as Serve from './serve';

/**
 * Built-in modules to load before changing V8's flags, because Node's code cache for them is valid only with the
 * original flags.
 */
const BUILT_IN = ['assert', 'crypto', 'fs/promises', 'http', 'http2', 'https', 'os', 'worker_threads', 'zlib'];

/** Loads the gateway, and starts it with `run`. The build replaces `serve.js` with a bundle. */
export async function start(run: (gateway: typeof Serve) => Promise<void>): Promise<void> {
  // Use `require`, because `import` would scan the whole bundle for its exports.
  const load = createRequire(__filename);
  for (const name of BUILT_IN) load(`node:${name}`);
  // Nearly everything allocated during startup survives, which would make V8 grow its young generation permanently.
  setFlagsFromString('--semi-space-growth-factor=1');
  // V8 would allocate some of a request's objects as long-lived, and those would keep the whole request from being
  // collected cheaply. That makes a small chat about a third more expensive.
  setFlagsFromString('--no-allocation-site-pretenuring');
  await run(load('./serve.js') as typeof Serve);
  setFlagsFromString('--semi-space-growth-factor=2');
  // Few objects outlive a request, so waking other threads to copy them costs more than it saves.
  setFlagsFromString('--no-parallel-scavenge');
  // V8 otherwise collects the young generation when it is only 80% full.
  setFlagsFromString('--minor-gc-task-trigger=97');
  limitHeapGrowth();
  // A request runs several hundred functions once each, which Node 20 would take half a minute of full load to optimise.
  // Later versions have a quicker compiler for such code, and no such flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=8000');
}
