import { Logger } from '@nestjs/common';
import { DatabaseError } from './database';

const logger = new Logger('storage');

/** Runs `work` repeatedly, waiting `ms` before each run. Returns a function that stops the repetition. */
export function repeat(ms: number, work: () => Promise<unknown>): () => void {
  let isStopped = false;
  const timer = setTimeout(() => {
    void Promise.resolve()
      .then(work)
      .catch((error: unknown) => {
        // The database reports its own outages.
        if (!(error instanceof DatabaseError) || error.fault === 'data') logger.error(describe(error));
      })
      .then(() => isStopped || timer.refresh());
  }, ms).unref();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

function describe(error: unknown): string {
  return `Background work failed: ${error instanceof DatabaseError ? error.reason : String(error)}`;
}
