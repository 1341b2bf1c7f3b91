import { join } from 'node:path';

/** The module that a gateway must preload for `memoryLimitEnv` to reach its settings. */
export const HOOK = join(__dirname, 'hook.js');

/** Returns the variables that size a gateway's heap and caches as in a container that has `bytes` for each worker. */
export function memoryLimitEnv(bytes: number, workers = 1): Record<string, string> {
  return {
    SOAK_MEMORY_LIMIT: `${bytes * workers}`,
    // The heap sizes match the image's. The image sets a percentage, which needs a cgroup and Node 24.
    NODE_OPTIONS: `--max-old-space-size=${Math.floor(bytes / 2 ** 20 / 2)} --max-semi-space-size=16`,
  };
}
