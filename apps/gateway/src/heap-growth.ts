import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_HEAP_BYTES = 128 * 2 ** 20;
const CHECK_MS = 1000;

/**
 * V8 lets the heap grow to four times its live data before it collects the old generation. This lets a small heap
 * double, and a large one, such as that of 100,000 cached keys, grow by a quarter.
 */
export function limitHeapGrowth(): void {
  let current = 0;
  const adjust = (): void => {
    const percent = getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES ? 25 : 100;
    if (percent !== current) setFlagsFromString(`--heap-growing-percent=${(current = percent)}`);
  };
  adjust();
  setInterval(adjust, CHECK_MS).unref();
}
