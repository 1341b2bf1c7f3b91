import { randomBytes } from 'node:crypto';
import { ApiError } from './api-error';

const MAX_ITEMS = 1000;
const MAX_SIZE = 128 * 2 ** 20;

/** Holds files, batches and stored responses in memory. When the store is full, the oldest objects are evicted. */
export class ObjectStore {
  private readonly items = new Map<string, { value: unknown; size: number }>();
  private size = 0;

  static newId(prefix: string): string {
    return prefix + randomBytes(12).toString('hex');
  }

  put(id: string, value: unknown, size: number): void {
    this.remove(id);
    this.items.set(id, { value, size });
    this.size += size;
    for (const oldest of this.items.keys()) {
      if (this.items.size <= MAX_ITEMS && this.size <= MAX_SIZE) break;
      this.remove(oldest);
    }
  }

  /** Returns an object, or throws a 404. The id must start with `prefix`, which identifies the kind of object. */
  get<T>(prefix: string, id: unknown): T {
    const item = typeof id === 'string' && id.startsWith(prefix) ? this.items.get(id) : undefined;
    if (item === undefined) throw new ApiError(404, `No such object: ${String(id)}.`, null, 'id');
    return item.value as T;
  }

  remove(id: string): void {
    this.size -= this.items.get(id)?.size ?? 0;
    this.items.delete(id);
  }
}
