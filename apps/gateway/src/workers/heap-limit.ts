const MIB = 2 ** 20;

/**
 * Returns the Node flags that give a worker its share of the heap. Node sizes a heap from the container's whole memory
 * limit, so workers that each took such a heap would be killed before they collected their garbage.
 *
 * `options` holds the primary's own Node flags, and `heapLimit` is the heap size that they gave it.
 */
export function heapFlags(
  count: number,
  options: string,
  memoryLimit: number | undefined,
  heapLimit: number,
): string[] {
  const percentage = [...options.matchAll(/--max[-_]old[-_]space[-_]size[-_]percentage[= ]([\d.]+)/g)].at(-1)?.[1];
  if (percentage !== undefined) return [`--max-old-space-size-percentage=${Number(percentage) / count}`];
  // A size in MiB is the operator's choice for each process.
  if (/--max[-_]old[-_]space[-_]size/.test(options)) return [];
  const share = (memoryLimit || Infinity) / 2 / count;
  return share < heapLimit ? [`--max-old-space-size=${Math.floor(share / MIB)}`] : [];
}
