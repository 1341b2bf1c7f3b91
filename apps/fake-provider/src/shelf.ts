import { randomBytes } from 'node:crypto';
import { Refusal } from './refusal';

const MAX_ITEMS = 1000;
const MAX_SIZE = 128 * 2 ** 20;

/** The files, batches and responses that the server keeps. The oldest make room for new ones. */
export class Shelf {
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

  /** The prefix of an id says what kind of thing it is. */
  get<T>(prefix: string, id: unknown): T {
    const item = typeof id === 'string' && id.startsWith(prefix) ? this.items.get(id) : undefined;
    if (item === undefined) throw new Refusal(404, `No such object: ${String(id)}.`, null, 'id');
    return item.value as T;
  }

  remove(id: string): void {
    this.size -= this.items.get(id)?.size ?? 0;
    this.items.delete(id);
  }
}
