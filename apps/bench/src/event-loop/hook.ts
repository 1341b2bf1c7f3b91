// The event-loop benchmark preloads this file into the gateway. Each message is answered with the longest time, in
// milliseconds, for which a 1 ms timer has been held up since the previous message.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  process.on('message', () => {
    process.send?.(delays.max / 1e6);
    delays.reset();
  });
}
