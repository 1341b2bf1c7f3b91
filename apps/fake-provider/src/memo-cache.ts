/** A cache of computed values, which is cleared whenever it reaches its capacity. */
export class MemoCache<T> {
  private readonly values = new Map<string, T>();

  constructor(private readonly capacity: number) {}

  getOrCompute(key: string, compute: () => T): T {
    let value = this.values.get(key);
    if (value === undefined) {
      if (this.values.size === this.capacity) this.values.clear();
      this.values.set(key, (value = compute()));
    }
    return value;
  }
}
